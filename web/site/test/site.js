// The static site in Chromium.
import {button, link, until, visit} from '../../test/browser.js';
import {hostSite} from './staticHost.js';

/** The links appear once the engine runs. */
export const engineRuns = (page) => link(page, 'Library').waitFor();

/** Runs `use(page, host)` after a first visit. */
export async function withSite(context, use, {folder, ...options} = {}) {
  const host = await hostSite(context);
  if (folder) host.folder = folder;
  await visit(host.url, (page) => engineRuns(page).then(() => use(page, host)), options);
}

export const engineWorkerOf = (page) =>
  page
    .context()
    .pages()
    .flatMap((tab) => tab.workers())
    .findLast((worker) => /\/worker-\w+\.js$/.test(worker.url()));

/** Ends the worker without a word, as a browser may. Returns once every tab has been told so. */
export async function killEngine(page) {
  await engineWorkerOf(page).evaluate(
    () => void globalThis.setTimeout(() => globalThis.close(), 300),
  );
  for (const tab of page.context().pages()) {
    const news = tab.getByRole('alert').filter({hasText: 'The engine stopped (the browser ended'});
    await button(news, 'OK').click();
  }
}

/** The service worker stores the engine while it passes it on. */
export const isReadyForOffline = (page) =>
  page.evaluate(async () => {
    const {caches} = globalThis;
    const files = await (await caches.open((await caches.keys())[0])).keys();
    return files.some(({url}) => url.endsWith('.wasm'));
  });

/** As `withApp` of web/test/app.js, with the host gone after the first visit. */
export const withOfflineSite = (context, use, options) =>
  withSite(
    context,
    async (page, host) => {
      await until(() => isReadyForOffline(page));
      host.stop();
      await page.reload();
      await engineRuns(page);
      await use(page, {restart: (tab, whileAway) => killEngine(tab).then(whileAway)});
    },
    options,
  );
