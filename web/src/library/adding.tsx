// Brings games into the library from files, folders, drops and the clipboard, on any page.
import {ApiError, messageOf, sentence} from '../api';
import {EncodingField} from '../components/fields';
import {announce, complain} from '../components/toasts';
import {counted, whole} from '../format';
import {useWindowEvent} from '../hooks';
import {isTyping} from '../manners';
import {go} from '../route';
import {call} from '../transport';
import {MOST_GAME_BYTES, droppedFiles, unpacked} from './files';

interface Added {
  games: {id: string; isNew: boolean}[];
  failures: string[];
}

interface Failure {
  file: File;
  cause: string;
}

const FAILURES_SHOWN = 5;

export async function addFile(file: Blob, encoding = ''): Promise<Added> {
  if (file.size > MOST_GAME_BYTES)
    throw new Error(`a file may have at most ${MOST_GAME_BYTES >> 20} MiB`);
  const parts: Added[] = [];
  for (let first: number | null = 0; first !== null;) {
    const part: Added & {next: number | null} = await call('library/add', {encoding, first}, file);
    parts.push(part);
    first = part.next;
  }
  return {
    games: parts.flatMap((part) => part.games),
    failures: parts.flatMap((part) => part.failures),
  };
}

function Outcome({games, failures}: {games: Added['games']; failures: Failure[]}) {
  const known = games.filter(({isNew}) => !isNew).length;
  const undecoded = [
    ...new Set(failures.filter(({cause}) => cause.includes('encoding')).map(({file}) => file)),
  ];
  return (
    <div class="stack">
      {games.length > 0 && (
        <span>
          Added {counted(games.length - known, 'game')}.
          {known > 0 && ` The library had ${whole(known)} already.`}
        </span>
      )}
      {games.length + failures.length === 0 && (
        <span>There is no SGF, GIB, NGF or UGF file in that.</span>
      )}
      {failures.slice(0, FAILURES_SHOWN).map(({file, cause}, i) => (
        <span key={i}>
          Cannot open <bdi>{file.name}</bdi>. {sentence(cause)}
        </span>
      ))}
      {failures.length > FAILURES_SHOWN && (
        <span>{whole(failures.length - FAILURES_SHOWN)} more cannot be opened.</span>
      )}
      {undecoded.length > 0 && (
        <EncodingField value="" onChange={(encoding) => void addFiles(undecoded, encoding)} />
      )}
    </div>
  );
}

/** One game opens at once, and several are shown in the library. A bad file stops no other. */
export async function addFiles(picked: File[], encoding?: string) {
  const games: Added['games'] = [];
  const failures: Failure[] = [];
  async function attempt(file: File, work: () => Promise<void>) {
    try {
      await work();
    } catch (error) {
      // The rest would fail too if kiai is away or the disk is full.
      if (error instanceof ApiError && error.status !== 400) throw error;
      failures.push({file, cause: messageOf(error)});
    }
  }
  const files: File[] = [];
  try {
    for (const file of picked)
      await attempt(file, async () => (await unpacked(file)).forEach((one) => files.push(one)));
    for (const [index, file] of files.entries()) {
      announce({content: `Adding file ${whole(index + 1)} of ${whole(files.length)}…`});
      await attempt(file, async () => {
        const added = await addFile(file, encoding);
        for (const game of added.games) games.push(game);
        for (const cause of added.failures) failures.push({file, cause});
      });
    }
  } catch (error) {
    return announce({
      content: `Stopped after ${counted(games.length, 'game')}. ${messageOf(error)}`,
      isAlert: true,
    });
  }
  if (games[0] && games.length === 1 && failures.length === 0) {
    announce();
    return go('game', {id: games[0].id});
  }
  const leavesPage = games.length > 0 && !location.hash.startsWith('#library');
  announce({
    content: <Outcome games={games} failures={failures} />,
    isAlert: failures.length > 0,
    outlastsPage: leavesPage,
  });
  if (leavesPage) go('library');
}

export function useDroppedGames() {
  useWindowEvent(
    'dragover',
    (event) => event.dataTransfer?.types.includes('Files') && event.preventDefault(),
  );
  useWindowEvent('drop', (event) => {
    if (!event.dataTransfer?.types.includes('Files')) return;
    event.preventDefault();
    droppedFiles(event.dataTransfer).then(addFiles).catch(complain);
  });
  useWindowEvent('paste', (event) => {
    if (
      !event.clipboardData ||
      (isTyping(event) && !(event.target as Element).matches('[data-takes-games]'))
    )
      return;
    event.preventDefault();
    const {files} = event.clipboardData;
    const text = event.clipboardData.getData('text/plain');
    // The mark says that it is UTF-8 now, whatever its CA property says.
    void addFiles(files.length > 0 ? [...files] : [new File(['\ufeff', text], 'the pasted text')]);
  });
}
