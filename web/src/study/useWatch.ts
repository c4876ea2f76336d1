// Follows a game of the library, and the analysis of one of its nodes.
import {useMemo, useRef} from 'preact/hooks';
import {useRepeated} from '../hooks';
import {call} from '../transport';
import type {TreeJson, Watched} from '../types';
import {Tree} from './tree';

/** kiai runs one search for each page, and tells pages apart by this. */
const PAGE = String(Math.random());

export interface Wishes {
  /** Whether to search the node, and whether to review the whole game too. */
  searches: boolean;
  reviews?: boolean;
  /** Each step allows four times the visits. */
  depth?: number;
}

export function useWatch(id: string | undefined, at: number, wishes: Wishes) {
  // An answer holds the tree only if it differs from this one.
  const known = useRef<{revision: string; json?: TreeJson}>({revision: ''});
  async function ask() {
    const had = known.current;
    const {tree, ...rest} = await call<Watched>('game/watch', {
      id,
      at,
      page: PAGE,
      revision: had.revision,
      ...wishes,
    });
    const now = tree ? {revision: rest.revision, json: tree} : had;
    if (known.current === had) known.current = now;
    // As a function, the tree is left out when answers are compared.
    return {...rest, json: () => now.json};
  }
  const {data, error, refresh} = useRepeated(
    id === undefined ? undefined : ask,
    [id, at, wishes.searches, wishes.reviews, wishes.depth],
    (now) => {
      const {analysis, isReviewing, isDeepening} = now?.findings ?? {};
      return isDeepening && !analysis ? 0.1 : isReviewing || isDeepening ? 0.4 : 0.8;
    },
  );
  const json = data?.json();
  const tree = useMemo(() => json && new Tree(json), [json]);
  return {
    tree,
    findings: data?.findings,
    netFailure: data?.netFailure,
    error,
    refresh: () => refresh(),
  };
}
