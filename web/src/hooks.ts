import {useEffect, useLayoutEffect, useRef, useState} from 'preact/hooks';

let touchedAt = Date.now();
for (const type of ['pointerdown', 'keydown', 'focus'])
  addEventListener(type, () => (touchedAt = Date.now()), true);

/** A page that is left alone asks up to five times less often: it may share its cores with a run. */
export const patience = () => Math.min(1 + (Date.now() - touchedAt) / 10_000, 5);

export interface Repeated<T> {
  data?: T;
  error?: unknown;
  /** Asks at once, or takes the answer of another call that gives the same kind. */
  refresh: (ask?: () => Promise<T>) => Promise<T>;
}

/**
 * Calls `ask` whenever `inputs` change, and again `seconds` after each answer, but not while the tab
 * is hidden. The last answer stays through a failure, and an older one never replaces it.
 */
export function useRepeated<T>(
  ask: (() => Promise<T>) | undefined,
  inputs: unknown[],
  seconds: (data?: T) => number,
): Repeated<T> {
  const [state, setState] = useState<{data?: T; error?: unknown}>({});
  const own = useRef({
    ask,
    seconds,
    asked: 0,
    shown: 0,
    text: '',
    timer: 0,
    isMounted: true,
  }).current;
  Object.assign(own, {ask, seconds});

  function repeatAfter(pause: number) {
    clearTimeout(own.timer);
    if (own.isMounted && own.ask && pause < Infinity) own.timer = setTimeout(repeat, 1000 * pause);
  }
  function repeat() {
    if (!own.ask) return;
    if (document.hidden && own.shown > 0) return repeatAfter(0.5);
    refresh().catch(() => undefined);
  }
  async function refresh(other?: () => Promise<T>): Promise<T> {
    const number = ++own.asked;
    try {
      const data = await (other ?? own.ask ?? Promise.reject)();
      const text = JSON.stringify(data);
      if (number > own.shown && text !== own.text) setState({data});
      if (number > own.shown) Object.assign(own, {shown: number, text});
      if (number === own.asked) repeatAfter(own.seconds(data));
      return data;
    } catch (error) {
      if (number === own.asked) repeatAfter(other ? 0 : 1);
      if (!other && number > own.shown) {
        own.text = '';
        setState(({data}) => ({data, error}));
      }
      throw error;
    }
  }
  useLayoutEffect(() => {
    clearTimeout(own.timer);
    if (ask) refresh().catch(() => undefined);
  }, [...inputs, !ask]);
  useLayoutEffect(
    () => () => {
      own.isMounted = false;
      clearTimeout(own.timer);
    },
    [],
  );
  return {...state, refresh};
}

/** Counts from 0 up to `last`, one step at a time, and starts again when `key` changes. */
export function useCountUp(last: number, key: unknown): number {
  const [state, setState] = useState({key, step: 0});
  const step = state.key === key ? state.step : 0;
  useEffect(() => {
    if (step >= last) return;
    const timer = setTimeout(() => setState({key, step: step + 1}), 650);
    return () => clearTimeout(timer);
  }, [key, step, last]);
  return step;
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

export function stored<T>(key: string, otherwise: T): T {
  try {
    return (JSON.parse(localStorage.getItem(key) ?? 'null') as T | null) ?? otherwise;
  } catch {
    return otherwise;
  }
}

/** Null removes it. */
export function store(key: string, value: unknown) {
  try {
    localStorage.removeItem(key);
    if (value !== null) localStorage.setItem(key, JSON.stringify(value));
  } catch {
    // Storage is full or forbidden, so the value lasts only as long as the page.
  }
}

/** State that survives a reload. `key` ends in a version, to be raised when T changes. */
export function useStored<T>(key: string, initial: T): [T, (value: T) => void] {
  const [value, setValue] = useState(() => stored(key, initial));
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
