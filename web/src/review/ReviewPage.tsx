// Takes a game from a file, a drop or the clipboard, and has it reviewed.
import {useRef, useState} from 'preact/hooks';
import {type AppInfo, address, messageOf, post} from '../api';
import {Notice, Select} from '../components/layout';
import {NetChoice, usableNet} from '../components/NetChoice';
import {whole} from '../format';
import {useAnswer, useStored, useWindowEvent} from '../hooks';
import {ReviewView} from './ReviewView';
import {SOURCE_KEY, type Source, blobOf, inPageWords, sourceOfFile, textAsFile} from './source';
import type {GameRecord} from './useReview';

const VISITS = [0, 1, 8, 32, 128, 512, 2048, 8192].map((visits): [number, string] => [
  visits,
  visits > 0 ? whole(visits) : 'To suit the device',
]);

const ENCODINGS: [string, string][] = [
  ['', 'Automatic'],
  ['GB18030', 'Chinese, simplified'],
  ['Big5', 'Chinese, traditional'],
  ['Shift_JIS', 'Japanese, Shift-JIS'],
  ['EUC-JP', 'Japanese, EUC'],
  ['EUC-KR', 'Korean'],
  ['Windows-1252', 'Western European'],
  ['Windows-1250', 'Central European'],
  ['Windows-1251', 'Cyrillic'],
  ['UTF-8', 'UTF-8'],
];

function OpenButton({
  label,
  class: kind,
  onFile,
}: {
  label: string;
  class?: string;
  onFile: (file?: File) => void;
}) {
  const input = useRef<HTMLInputElement>(null);
  const onChange = ({currentTarget}: {currentTarget: HTMLInputElement}) => {
    onFile(currentTarget.files?.[0]);
    currentTarget.value = '';
  };
  return (
    <>
      <button type="button" class={kind} onClick={() => input.current?.click()}>
        {label}
      </button>
      <input ref={input} type="file" hidden onChange={onChange} />
    </>
  );
}

export function ReviewPage({app}: {app: AppInfo}) {
  const [kept, keep] = useStored<Source | null>(SOURCE_KEY, null);
  const [effort, setEffort] = useStored('kiai.effort.1', {net: '', visits: 0});
  const [refusal, setRefusal] = useState<{message: string; source?: Source}>();
  const [attempt, setAttempt] = useState(0);
  const {visits} = effort;
  const net = usableNet(effort.net, app);

  const review = (source: Source) =>
    post<GameRecord>(
      address('review', {net, visits, encoding: source.encoding ?? ''}),
      blobOf(source),
    );
  const {answer: record, error} = useAnswer(kept ? () => review(kept) : undefined, [
    kept,
    net,
    visits,
    attempt,
  ]);

  // A file that cannot be read does not replace the game that is open.
  async function open(name: string, read: () => Promise<Source> | Source) {
    let source: Source | undefined;
    try {
      source = await read();
      await review(source);
      setRefusal(undefined);
      keep(source);
    } catch (cause) {
      setRefusal({message: `Cannot open ${name}. ${messageOf(cause)}`, source});
    }
  }
  function onFile(file?: File) {
    if (!file) return;
    void open(file.name, () => {
      if (file.size <= app.maxUploadBytes) return sourceOfFile(file);
      throw new Error(`A game may have at most ${app.maxUploadBytes >> 20} MiB.`);
    });
  }
  useWindowEvent('dragover', (event) => event.preventDefault());
  useWindowEvent('drop', (event) => {
    event.preventDefault();
    onFile(event.dataTransfer?.files[0]);
  });
  useWindowEvent('paste', (event) => {
    const text = event.clipboardData?.getData('text/plain');
    event.preventDefault();
    onFile(event.clipboardData?.files[0] ?? (text ? textAsFile('pasted.sgf', text) : undefined));
  });

  const newest = refusal?.source ?? kept;
  const settings = (
    <div class="pair">
      <NetChoice app={app} value={net} onChange={(id) => setEffort({net: id, visits})} />
      <Select
        label="Visits a move"
        value={visits}
        options={VISITS}
        onChange={(count) => setEffort({net, visits: count})}
      />
      {newest && (
        <Select
          label="Text encoding"
          value={newest.encoding ?? ''}
          options={ENCODINGS}
          onChange={(encoding) => void open(newest.name, () => ({...newest, encoding}))}
        />
      )}
    </div>
  );
  const problem = refusal?.message ?? (error === undefined ? undefined : messageOf(error));
  return (
    <>
      {problem && <Notice>{inPageWords(problem)}</Notice>}
      {kept && record && (
        <ReviewView
          record={record}
          fileName={kept.name}
          net={net}
          settings={settings}
          onRetry={() => setAttempt(attempt + 1)}
        >
          <OpenButton label="Open another" onFile={onFile} />
        </ReviewView>
      )}
      {(!kept || error !== undefined) && (
        <section class="card welcome">
          <h1>Review a game</h1>
          <p>See where the game turned, the worst mistakes, and what to play instead.</p>
          <div class="drop">
            <b>Drop a game here</b>
            <span class="note">SGF, Tygem's .gib, WBaduk's .ngf or Pandanet's .ugf</span>
            <OpenButton label="Choose a file" class="primary" onFile={onFile} />
          </div>
          <textarea rows={2} aria-label="Paste a game" placeholder="…or paste its text here" />
          {settings}
        </section>
      )}
    </>
  );
}
