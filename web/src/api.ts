// The terms in which kiai speaks of Go, and its errors. src/app/json.h states the conventions.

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

export class ApiError extends Error {
  /** `status` is HTTP's, or 0 if there was no answer. */
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message);
  }
}

/** kiai's messages are phrases, and they name the command's options where a page has controls. */
export function sentence(phrase: string): string {
  const text = phrase.replaceAll(' with --encoding', '');
  return text.charAt(0).toUpperCase() + text.slice(1) + (/[.?]$/.test(text) ? '' : '.');
}

export const messageOf = (error: unknown) =>
  sentence(error instanceof Error ? error.message : String(error));
