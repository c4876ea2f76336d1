// The file under review, in a form that the browser can keep. The server works out its encoding,
// so its bytes must reach it unchanged.
import {store} from '../hooks';

export interface Source {
  name: string;
  /** One character for each byte. */
  bytes: string;
  /** The reader's choice, if the file names none or the wrong one. */
  encoding?: string;
}

export const SOURCE_KEY = 'kiai.review.1';

/** The server names the command's option, where the page has a control. */
export const inPageWords = (message: string) =>
  message.replace('with --encoding', 'under “Text encoding”');

const packed = (bytes: Uint8Array) =>
  Array.from(bytes, (byte) => String.fromCharCode(byte)).join('');

export const blobOf = ({bytes}: Source) =>
  new Blob([Uint8Array.from(bytes, (byte) => byte.charCodeAt(0))]);

export async function sourceOfFile(file: File): Promise<Source> {
  return {name: file.name, bytes: packed(new Uint8Array(await file.arrayBuffer()))};
}

/** The mark says that it is UTF-8 now, whatever its CA property says. */
export const textAsFile = (name: string, text: string) => new File(['\ufeff', text], name);

export function handOverForReview(name: string, sgf: string) {
  store(SOURCE_KEY, {name, bytes: packed(new TextEncoder().encode(sgf))});
  location.hash = 'review';
}
