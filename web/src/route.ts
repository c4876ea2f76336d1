// The address holds the page, and the place in it: #game?id=…&at=…
import {useState} from 'preact/hooks';
import {useWindowEvent} from './hooks';

type Place = Record<string, string | number | undefined>;

/** The address that the page is showing. The browser's own changes a moment sooner. */
let shownHash = location.hash;

export function link(page: string, place: Place = {}): string {
  const given = Object.entries(place).filter(([, value]) => value !== undefined && value !== '');
  const query = new URLSearchParams(given.map(([name, value]) => [name, String(value)]));
  return given.length > 0 ? `#${page}?${query}` : `#${page}`;
}

export function go(page: string, place?: Place) {
  location.hash = link(page, place);
}

/** Changes the address without a step in the history, and without telling the page. */
export function rewrite(page: string, place: Place) {
  if (location.hash !== shownHash) return;
  try {
    history.replaceState(null, '', link(page, place));
    shownHash = location.hash;
  } catch {
    // Safari allows only so many a minute. The next one makes up for this.
  }
}

/** `visit` changes each time that the reader goes somewhere. */
export function useRoute(): {page: string; query: URLSearchParams; visit: number} {
  const [route, setRoute] = useState({hash: location.hash, visit: 0});
  useWindowEvent('hashchange', () =>
    setRoute({hash: (shownHash = location.hash), visit: route.visit + 1}),
  );
  const [page = '', search] = route.hash.slice(1).split('?');
  return {page, query: new URLSearchParams(search), visit: route.visit};
}
