import {useEffect, useLayoutEffect, useRef, useState} from 'preact/hooks';
import {ApiError, fetchText} from './api';

let touchedAt = Date.now();
for (const type of ['pointerdown', 'keydown', 'focus'])
  addEventListener(type, () => (touchedAt = Date.now()), true);

/** A page that is left alone asks up to five times less often: it may share its cores with a run. */
export const patience = () => Math.min(1 + (Date.now() - touchedAt) / 10_000, 5);

/**
 * Asks for `url` now and then, but not while the tab is hidden or an answer is outstanding. The
 * last answer stays through a failure. A new `occasion` makes it ask at once.
 */
export function usePolled<T>(
  url: string,
  seconds: number,
  occasion?: string,
): {data?: T; error?: ApiError} {
  const [state, setState] = useState<{data?: T; error?: ApiError}>({});
  useEffect(() => {
    let isWanted = true;
    let lastText: string | undefined;
    let timer: number;
    async function poll() {
      try {
        const text = document.hidden && lastText ? lastText : await fetchText(url);
        if (isWanted && text !== lastText) setState({data: JSON.parse(text) as T});
        lastText = text;
      } catch (error) {
        if (!(error instanceof ApiError)) throw error;
        if (isWanted) setState(({data}) => ({data, error}));
        lastText = undefined;
      }
      if (isWanted) timer = setTimeout(() => void poll(), 1000 * seconds * patience());
    }
    void poll();
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [url, seconds, occasion]);
  return state;
}

/**
 * Calls `ask`, if there is one, whenever `inputs` change. Answers to earlier inputs are dropped.
 */
export function useAnswer<T>(
  ask: (() => Promise<T>) | undefined,
  inputs: unknown[],
): {answer?: T; error?: unknown} {
  const [state, setState] = useState<{inputs: unknown[]; answer?: T; error?: unknown}>();
  useEffect(() => {
    let isWanted = true;
    ask?.().then(
      (answer) => isWanted && setState({inputs, answer}),
      (error: unknown) => isWanted && setState({inputs, error}),
    );
    return () => {
      isWanted = false;
    };
  }, inputs);
  return ask && state?.inputs.every((input, i) => input === inputs[i]) ? state : {};
}

export function store(key: string, value: unknown) {
  try {
    localStorage.removeItem(key);
    localStorage.setItem(key, JSON.stringify(value));
  } catch {
    // Storage is full or forbidden, so the value lasts only as long as the page.
  }
}

/** State that survives a reload. `key` ends in a version, to be raised when T changes. */
export function useStored<T>(key: string, initial: T): [T, (value: T) => void] {
  const [value, setValue] = useState<T>(() => {
    try {
      return (JSON.parse(localStorage.getItem(key) ?? 'null') as T | null) ?? initial;
    } catch {
      return initial;
    }
  });
  const change = (next: T) => {
    setValue(next);
    store(key, next);
  };
  return [value, change];
}

/** The width of the element that gets the returned reference. */
export function useWidth() {
  const element = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    const measure = () => setWidth(element.current?.clientWidth ?? 0);
    const observer = new ResizeObserver(measure);
    if (element.current) observer.observe(element.current);
    measure();
    return () => observer.disconnect();
  }, []);
  return [element, width] as const;
}

/** Listens on the window, with the newest `handle`. */
export function useWindowEvent<K extends keyof WindowEventMap>(
  type: K,
  handle: (event: WindowEventMap[K]) => void,
) {
  const newest = useRef(handle);
  newest.current = handle;
  useLayoutEffect(() => {
    const listener = (event: WindowEventMap[K]) => newest.current(event);
    addEventListener(type, listener);
    return () => removeEventListener(type, listener);
  }, [type]);
}
