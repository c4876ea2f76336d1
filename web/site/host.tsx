// Stands in for src/host.tsx: what the pages show only on the static site.
import {useEffect, useState} from 'preact/hooks';
import {Action, Notice} from '../src/components/layout';
import {complain} from '../src/components/toasts';
import {useWindowEvent} from '../src/hooks';
import type {Host} from '../src/host';
import {addFiles} from '../src/library/adding';
import {exportGames, saveGames} from '../src/library/saving';
import {openLibrary, storedFiles} from './database';
import {install, update} from './install';
import {askToKeep, checkKeeping, isKept} from './keeping';
import {DATA_FOLDER} from './messages';
import {useSignal} from './signal';
import {engineStatus, hasLostChanges, joinTabs} from './tabs';
import {call} from './transport';

export {NetPicker as MoreNets} from './NetPicker';

/** Brings the files that the system opens with the installed app. */
declare const launchQueue:
  {setConsumer(consume: (launch: {files: FileSystemFileHandle[]}) => void): void} | undefined;

/** The smallest program that uses vectors. */
const SIMD_PROBE = 'AGFzbQEAAAABBQFgAAF7AwIBAAoKAQgAQQD9D/1iCw==';

const mayStoreData = () =>
  navigator.locks.request(crypto.randomUUID(), () => true).catch(() => false);

async function whyItCannotRun() {
  if (!isSecureContext) return 'A browser lets kiai run only at an https address, or on localhost.';
  const probe = Uint8Array.from(atob(SIMD_PROBE), (byte) => byte.charCodeAt(0));
  if (!('WebAssembly' in window && WebAssembly.validate(probe) && 'locks' in navigator))
    return 'kiai needs WebAssembly with SIMD, which this browser lacks or has turned off.';
  if (await mayStoreData()) return;
  return 'kiai keeps your games in the browser, which blocks that. Allow this site to store data.';
}

async function start() {
  const failure = await whyItCannotRun();
  if (failure) return engineStatus.set({failure});
  await install();
  joinTabs();
  if (typeof launchQueue !== 'undefined') {
    launchQueue.setConsumer(({files}) => {
      if (files.length === 0) return;
      Promise.all(files.map((file) => file.getFile()))
        .then(addFiles)
        .catch(complain);
    });
  }
  await checkKeeping();
}

void start();

const Loading = ({share}: {share: number}) => (
  <label class="note progress">
    Loading the engine
    <progress value={share} max={1} />
  </label>
);

// It needs no engine.
async function exportStoredGames() {
  const games = `${DATA_FOLDER}/games/`;
  const files = (await storedFiles(await openLibrary()))
    .map(({path, bytes}): [string, Uint8Array] => [path.replace(games, ''), bytes])
    .filter(([name]) => /^[^./][^/]*\.sgf$/i.test(name));
  saveGames(files);
}

function Failure({text, isOver}: {text: string; isOver: boolean}) {
  const [isRead, setIsRead] = useState(false);
  useEffect(() => setIsRead(false), [isOver]);
  if (isRead) return null;
  return (
    <Notice>
      {text}{' '}
      {isOver ? (
        <Action onClick={() => setIsRead(true)}>OK</Action>
      ) : (
        <Action onClick={() => void exportStoredGames().catch(complain)}>
          Export the stored games
        </Action>
      )}
    </Notice>
  );
}

function Unsaved({reason}: {reason: string}) {
  useWindowEvent('beforeunload', (event) => event.preventDefault());
  return (
    <Notice>
      This browser's storage takes no more changes: {reason}. The games that it has are safe, and
      your latest changes stay for as long as kiai is open. Export them now, or make room: delete
      games and empty the trash.{' '}
      <Action onClick={() => void exportGames({}).catch(complain)}>Export the library</Action>{' '}
      <Action onClick={() => void call('library/wipe').catch(complain)}>Empty the trash</Action>
    </Notice>
  );
}

export function useHost(): Host {
  const {loading, failure, unsaved, threads} = useSignal(engineStatus);
  const newVersion = useSignal(update);
  const hasLost = useSignal(hasLostChanges);
  // The pages stay while an engine starts again, and their calls wait for it.
  const [hasApp, setHasApp] = useState(false);
  useEffect(() => setHasApp(hasApp || !!threads), [threads]);

  const notice = (
    <>
      {failure && <Failure key={failure} text={failure} isOver={!!threads} />}
      {hasLost && (
        <Notice>
          The engine ended while storage was full, so the changes since then are lost.{' '}
          <Action onClick={() => hasLostChanges.set(false)}>I understand</Action>
        </Notice>
      )}
      {loading !== undefined && <Loading share={loading} />}
      {unsaved && <Unsaved reason={unsaved} />}
      {newVersion && !unsaved && (
        <div class="callout" role="note">
          <span>A new version of kiai is ready. Your library stays as it is.</span>
          <Action onClick={newVersion.install}>Update</Action>
        </div>
      )}
    </>
  );
  return {hasApp, showsRun: false, notice};
}

/** Tells where the games are kept. */
export function LibraryNote() {
  const kept = useSignal(isKept);
  return (
    <p class="note">
      Your games stay on this device, in the browser's storage.{' '}
      {kept && 'The browser has agreed to keep them until you clear its data.'}
      {kept === false && (
        <>
          <b>The browser may delete them</b> when space runs short, or after some days without a
          visit. Export them now and then. Installing kiai as an app makes a loss less likely. On an
          iPhone or iPad the installed app starts empty, so export first, and add the file there.{' '}
          <Action onClick={() => void askToKeep()}>Ask to keep them</Action>
        </>
      )}
    </p>
  );
}
