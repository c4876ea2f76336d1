// What a program that trains a run says last.
import {createContext} from 'preact';
import {useEffect, useState} from 'preact/hooks';
import {address, fetchText} from '../server';
import {patience} from '../hooks';
import type {Ending} from './types';

/** Once it is set, it stands in for the answers of the dashboard's routes. */
export const EndingContext = createContext<Ending | undefined>(undefined);

/**
 * Leaves a request with that launch of kiai, which answers it as it ends. That reaches a hidden
 * tab too, which asks for nothing else.
 */
export function useEnding(launch: string | null | undefined): Ending | undefined {
  const [state, setState] = useState<{launch: string; ending: Ending}>();
  useEffect(() => {
    if (!launch) return;
    const unwanted = new AbortController();
    const {signal} = unwanted;
    let timer: number;
    const wait = async () => {
      const text = await fetchText(address('ending', {launch}), {signal}).catch(() => 'null');
      const ending = JSON.parse(text) as Ending | null;
      if (ending) setState({launch, ending});
      else if (!signal.aborted) timer = setTimeout(() => void wait(), 1000 * patience());
    };
    // The page's first requests go ahead of it.
    timer = setTimeout(() => void wait(), 1000);
    return () => {
      unwanted.abort();
      clearTimeout(timer);
    };
  }, [launch]);
  return state?.launch === launch ? state?.ending : undefined;
}
