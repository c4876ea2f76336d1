// Serves the site from a cache, so that it works offline, and adds the headers that allow threads.
// The page is in here, and each script has its hash in its name, so versions never mix.
import {nameFor} from '../messages';

declare const self: ServiceWorkerGlobalScope;
/** The build fills these in. */
declare const SITE: {version: string; page: string; smallFiles: string[]; largeFiles: string[]};

const CACHE_PREFIX = `${nameFor('files')} `;
const CACHE = CACHE_PREFIX + SITE.version;
const addressOf = (file: string) => new URL(file, location.href).href;
const FILES = new Set([...SITE.smallFiles, ...SITE.largeFiles].map(addressOf));
const PAGES = new Set(['.', 'index.html'].map(addressOf));

function isolated(response: Response) {
  const headers = new Headers(response.headers);
  headers.set('Cross-Origin-Opener-Policy', 'same-origin');
  headers.set('Cross-Origin-Embedder-Policy', 'require-corp');
  return new Response(response.body, {status: response.status, headers});
}

// A host may answer with half a file, or with its front page. That must not stay in the cache.
async function keep(cache: Cache, file: string, response: Response) {
  const digest = await crypto.subtle.digest('SHA-256', await response.clone().arrayBuffer());
  const hash = [...new Uint8Array(digest)].map((byte) => byte.toString(16).padStart(2, '0'));
  const named = /-(\w{12})\.\w+$/.exec(file)?.[1] ?? '';
  if (!response.ok || !hash.join('').startsWith(named)) throw new Error(`${file} is damaged`);
  await cache.put(file, response);
}

const fetchAnew = (file: string) => fetch(file, {cache: 'no-cache'});

// On the first visit the page fetches the large files itself, to show their progress.
async function store() {
  const cache = await caches.open(CACHE);
  const files = [...SITE.smallFiles, ...(self.registration.active ? SITE.largeFiles : [])];
  await Promise.all(
    files.map(async (file) => {
      const unchanged = file === 'manifest.json' ? undefined : await caches.match(file);
      await keep(cache, file, unchanged ?? (await fetchAnew(file)));
    }),
  );
}

async function takeOver() {
  for (const name of await caches.keys()) {
    if (name.startsWith(CACHE_PREFIX) && name !== CACHE) await caches.delete(name);
  }
  await self.clients.claim();
}

async function serve(event: FetchEvent, address: string) {
  const cache = await caches.open(CACHE);
  const stored = await cache.match(address, {ignoreVary: true});
  if (stored) return isolated(stored);
  const response = await fetchAnew(address);
  // With storage full, the site still works online.
  event.waitUntil(keep(cache, address, response.clone()).catch(() => undefined));
  return isolated(response);
}

self.addEventListener('install', (event) => event.waitUntil(store()));
self.addEventListener('activate', (event) => event.waitUntil(takeOver()));
self.addEventListener('message', (event) =>
  event.waitUntil(event.data === 'update' ? self.skipWaiting() : self.clients.claim()),
);
self.addEventListener('fetch', (event) => {
  const {origin, pathname} = new URL(event.request.url);
  const address = origin + pathname;
  if (PAGES.has(address)) {
    const headers = {'Content-Type': 'text/html; charset=utf-8'};
    event.respondWith(isolated(new Response(SITE.page, {headers})));
  } else if (FILES.has(address)) {
    event.respondWith(serve(event, address));
  }
});
