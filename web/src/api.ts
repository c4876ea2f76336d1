// The server's routes and what they answer. src/web_api/json.h states the conventions.

export type Color = 1 | -1;
/** y * width + x, or PASS. */
export type Move = number;
export const PASS = -1;

export interface Play {
  color: Color;
  move: Move;
}

export interface SetUp {
  /** Who moves next. */
  color: Color;
  stones: {color: Color | 0; point: number}[];
}

export interface Size {
  width: number;
  height: number;
}

export interface Game extends Size {
  komi: number;
  rules: string;
  /** If there is one. */
  handicap?: number;
  steps: (Play | SetUp)[];
}

/** The game that a net was trained on. */
export type NetTerms = Omit<Game, 'steps'>;

export interface AppInfo {
  hasDirectory: boolean;
  /** False on a public dashboard. */
  canSearch: boolean;
  maxUploadBytes: number;
  /** Names this launch of kiai, if it ends when its run does. */
  launch: string | null;
  /** What serves these pages again. Null on a public dashboard. */
  command: string | null;
  nets: {id: string; name: string; terms: NetTerms | null}[];
}

export class ApiError extends Error {
  /** `status` is 0 if there was no answer. */
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message);
  }
}

// Addresses are relative, so that a proxy may serve the app under any path.
export function address(route: string, query: Record<string, string | number | boolean> = {}) {
  const pairs = Object.entries(query).map(([name, value]) => [name, String(value)]);
  return pairs.length > 0 ? `api/${route}?${new URLSearchParams(pairs)}` : `api/${route}`;
}

export async function fetchText(url: string, init?: RequestInit): Promise<string> {
  let response: Response;
  let text: string;
  try {
    response = await fetch(url, init);
    text = await response.text();
  } catch {
    throw new ApiError('kiai does not answer. If it has ended, start it again.', 0);
  }
  if (response.ok) return text;
  const isOurs = response.headers.get('Content-Type') === 'application/json';
  const message = isOurs ? (JSON.parse(text) as {error: string}).error : response.statusText;
  throw new ApiError(message.charAt(0).toUpperCase() + message.slice(1) + '.', response.status);
}

export async function post<T>(url: string, body: object): Promise<T> {
  const isFile = body instanceof Blob;
  const text = await fetchText(url, {
    method: 'POST',
    headers: {'Content-Type': isFile ? 'application/octet-stream' : 'application/json'},
    body: isFile ? body : JSON.stringify(body),
  });
  return JSON.parse(text) as T;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
