// Stands in for src/transport.ts: the app's calls go to the engine's worker.
import {ApiError} from '../src/api';
import {askToKeepOnce} from './keeping';
import type {Job} from './messages';
import {runJob} from './tabs';

const CALLS_THAT_ADD_GAMES = ['match/start', 'library/add', 'library/new'];

export async function answerTo<T>(job: Job): Promise<T> {
  const {status, text} = await runJob(job);
  if (status !== 200) throw new ApiError(text, status);
  return JSON.parse(text) as T;
}

/** Rejects with an ApiError. `file` is for the calls that take one. */
export function call<T>(name: string, request: object = {}, file?: Blob): Promise<T> {
  if (CALLS_THAT_ADD_GAMES.includes(name)) askToKeepOnce();
  return answerTo({kind: 'call', name, args: JSON.stringify(request), bytes: file});
}
