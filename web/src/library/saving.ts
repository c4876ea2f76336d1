// Hands the library's files to the reader, byte for byte.
import {zipSync} from 'fflate';
import {saveFile} from '../components/layout';
import {complain} from '../components/toasts';
import {call} from '../transport';

const IDS_A_CALL = 200;

/** From text with one character for each byte. */
export const bytesOf = (text: string) => Uint8Array.from(text, (byte) => byte.charCodeAt(0));

export function saveGame(id: string) {
  call<string[]>('library/export', {ids: [id]}).then(
    ([file = '']) => saveFile(id, bytesOf(file)),
    complain,
  );
}

/** The games that fit the search, as one zip file. */
export async function exportGames(search: object) {
  const ids = await call<string[]>('library/ids', search);
  const files: [string, Uint8Array][] = [];
  while (files.length < ids.length) {
    const wanted = ids.slice(files.length, files.length + IDS_A_CALL);
    for (const text of await call<string[]>('library/export', {ids: wanted})) {
      files.push([ids[files.length] ?? '', bytesOf(text)]);
    }
  }
  saveGames(files);
}

export function saveGames(files: [name: string, bytes: Uint8Array][]) {
  saveFile(
    'kiai-games.zip',
    zipSync(Object.fromEntries(files), {level: 1}) as Uint8Array<ArrayBuffer>,
  );
}
