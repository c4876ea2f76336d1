// Requests to the kiai that serves these pages.
import {ApiError} from './api';
import {patience, store, stored, useRepeated} from './hooks';

export interface AppInfo {
  hasDirectory: boolean;
  /** False on a public dashboard. */
  canSearch: boolean;
  /** A static site of kiai, at which a public dashboard's visitors can play. */
  site: string | null;
  /** Names this launch of kiai, if it ends when its run does. */
  launch: string | null;
  /** What serves these pages again. Null on a public dashboard. */
  command: string | null;
}

// All tabs share the newest token, so after a restart one new tab revives the old ones. It leaves
// the address, which people pass on.
const TOKEN_KEY = 'kiai.token.1';
const givenToken = new URLSearchParams(location.search).get('token');
if (givenToken) {
  store(TOKEN_KEY, givenToken);
  history.replaceState(null, '', location.pathname + location.hash);
}
const token = () => stored(TOKEN_KEY, givenToken);

type Query = Record<string, string | number | boolean>;

// Addresses are relative, so that a proxy may serve the app under any path.
export function address(route: string, query: Query = {}) {
  const pairs = Object.entries(query).map(([name, value]) => [name, String(value)]);
  return pairs.length > 0 ? `api/${route}?${new URLSearchParams(pairs)}` : `api/${route}`;
}

export function downloadAddress(route: string, query: Query) {
  const secret = token();
  return address(route, secret ? {...query, token: secret} : query);
}

export async function fetchText(url: string, init: RequestInit = {}): Promise<string> {
  const headers = new Headers(init.headers);
  if (token()) headers.set('Authorization', `Bearer ${token()}`);
  let response: Response;
  let text: string;
  try {
    response = await fetch(url, {...init, headers});
    text = await response.text();
  } catch {
    throw new ApiError('The program does not answer. If it has ended, start it again.', 0);
  }
  if (response.ok) return text;
  const isOurs = response.headers.get('Content-Type') === 'application/json';
  const message = isOurs ? (JSON.parse(text) as {error: string}).error : response.statusText;
  throw new ApiError(message, response.status);
}

/** Asks for `url` now and then. A new `occasion` makes it ask at once. */
export function usePolled<T>(url: string, seconds: number, occasion?: string) {
  const ask = async () => JSON.parse(await fetchText(url)) as T;
  const {data, error} = useRepeated(ask, [url, occasion], () => seconds * patience());
  return {data, error: error instanceof ApiError ? error : undefined};
}
