// What a page and the engine's worker say to each other, and the names that they share.

/** Several sites may share an origin, as on GitHub Pages. Each has its own library. */
export const nameFor = (thing: string) => `kiai ${thing} ${new URL('.', location.href).pathname}`;

/** Of the engine's file system. It is kept in the browser's storage. */
export const DATA_FOLDER = '/data';

/** Each tab that is in view holds a share of this lock. */
export const WATCHED_LOCK = nameFor('watched');

export type Job =
  | {kind: 'call'; name: string; args: string; bytes?: Blob}
  | {kind: 'pickNet'; file: File}
  | {kind: 'removeNet'};

/** With the status 200 the text is JSON, and otherwise it says what went wrong. */
export interface Outcome {
  status: number;
  text: string;
}

export interface EngineStatus {
  /** The share of the engine that has arrived, until it runs. */
  loading?: number;
  /** Why it does not run, or why it started again. */
  failure?: string;
  /** Why the latest changes are not stored. */
  unsaved?: string;
  threads?: number;
}

export type ToWorker =
  {kind: 'start'; lifeLock: string} | {kind: 'job'; id: string; job: Job} | {kind: 'wake'};

export type FromWorker =
  | {kind: 'alive'}
  | {kind: 'status'; status: EngineStatus}
  | {kind: 'outcome'; id: string; outcome: Outcome}
  | {kind: 'died'; reason: string};
