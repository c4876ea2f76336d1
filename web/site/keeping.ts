// A browser may clear a site's storage unasked, unless it has agreed to keep it.
import {Signal} from './signal';

/** Undefined until the browser has said. */
export const isKept = new Signal<boolean | undefined>(undefined);

let hasAsked = false;

async function learn(ask: () => Promise<boolean>) {
  try {
    isKept.set(await ask());
  } catch {
    isKept.set(false);
  }
}

export const checkKeeping = () => learn(() => navigator.storage.persisted());
export const askToKeep = () => learn(() => navigator.storage.persist());

/** Firefox puts the question to the user, so it waits until there is a game to keep. */
export function askToKeepOnce() {
  if (!hasAsked) void askToKeep();
  hasAsked = true;
}
