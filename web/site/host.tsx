// Stands in for src/host.tsx: what the pages show only on the static site.
import {useEffect, useState} from 'preact/hooks';
import {Action, Notice} from '../src/components/layout';
import {complain} from '../src/components/toasts';
import {useWindowEvent} from '../src/hooks';
import type {Host} from '../src/host';
import {addFiles} from '../src/library/adding';
import {exportGames} from '../src/library/saving';
import {install, update} from './install';
import {askToKeep, checkKeeping, isKept} from './keeping';
import {useSignal} from './signal';
import {engineStatus, joinTabs} from './tabs';

export {NetPicker as MoreNets} from './NetPicker';

/** Brings the files that the system opens with the installed app. */
declare const launchQueue:
  {setConsumer(consume: (launch: {files: FileSystemFileHandle[]}) => void): void} | undefined;

/** The smallest program that uses vectors. */
const SIMD_PROBE = 'AGFzbQEAAAABBQFgAAF7AwIBAAoKAQgAQQD9D/1iCw==';

function whyItCannotRun() {
  if (!isSecureContext) return 'A browser lets kiai run only at an https address, or on localhost.';
  const probe = Uint8Array.from(atob(SIMD_PROBE), (byte) => byte.charCodeAt(0));
  if ('WebAssembly' in window && WebAssembly.validate(probe) && 'locks' in navigator) return;
  return 'kiai needs WebAssembly with SIMD, which this browser lacks or has turned off.';
}

async function start() {
  const failure = whyItCannotRun();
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

function Failure({text, isOver}: {text: string; isOver: boolean}) {
  const [isRead, setIsRead] = useState(false);
  useEffect(() => setIsRead(false), [isOver]);
  if (isRead) return null;
  return (
    <Notice>
      {text} {isOver && <Action onClick={() => setIsRead(true)}>OK</Action>}
    </Notice>
  );
}

function Unsaved({reason}: {reason: string}) {
  useWindowEvent('beforeunload', (event) => event.preventDefault());
  return (
    <Notice>
      This browser's storage takes no more changes: {reason}. The games that it has are safe, and
      your latest changes stay for as long as kiai is open. Free some space, or export them now.{' '}
      <Action onClick={() => void exportGames({}).catch(complain)}>Export the library</Action>
    </Notice>
  );
}

export function useHost(): Host {
  const {loading, failure, unsaved, threads} = useSignal(engineStatus);
  const newVersion = useSignal(update);
  // The pages stay while an engine starts again, and their calls wait for it.
  const [hasApp, setHasApp] = useState(false);
  useEffect(() => setHasApp(hasApp || !!threads), [threads]);

  const notice = (
    <>
      {failure && <Failure key={failure} text={failure} isOver={!!threads} />}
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
          visit. Installing kiai as an app makes that less likely. Export them now and then.{' '}
          <Action onClick={() => void askToKeep()}>Ask to keep them</Action>
        </>
      )}
    </p>
  );
}
