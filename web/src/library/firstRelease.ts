// The first release kept one game in progress and one reviewed file in the browser. They move into
// the library, and leave the browser only once they are there.
import {messageOf} from '../api';
import {announce} from '../components/toasts';
import {store, stored} from '../hooks';
import {call} from '../transport';
import {addFile} from './adding';
import {bytesOf} from './saving';

async function adopt<T>(key: string, send: (kept: T) => Promise<unknown>) {
  const kept = stored<T | null>(key, null);
  if (kept === null) return;
  try {
    await send(kept);
    store(key, null);
  } catch (error) {
    announce({
      content: `A game that this browser kept cannot move into the library yet. ${messageOf(error)}`,
      isAlert: true,
    });
  }
}

export async function adoptFirstRelease(): Promise<true> {
  await adopt<object>('kiai.match.1', (match) => call('match/adopt', match));
  await adopt<{bytes: string; encoding?: string}>('kiai.review.1', async ({bytes, encoding}) => {
    const {games, failures} = await addFile(new Blob([bytesOf(bytes)]), encoding);
    if (games.length === 0) throw new Error(failures[0]);
  });
  return true;
}
