// How the pages reach the app, whose calls src/app/app.h describes.
import {address, fetchText} from './server';

/** Rejects with an ApiError. `file` is for the calls that take one. */
export async function call<T>(name: string, request: object = {}, file?: Blob): Promise<T> {
  const json = JSON.stringify(request);
  const text = await fetchText(address(name, file && {arguments: json}), {
    method: 'POST',
    headers: {'Content-Type': file ? 'application/octet-stream' : 'application/json'},
    body: file ?? json,
  });
  return JSON.parse(text) as T;
}
