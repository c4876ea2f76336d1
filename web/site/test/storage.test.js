// The static site when the browser's storage is full, cleared or forbidden.
import assert from 'node:assert/strict';
import {Buffer} from 'node:buffer';
import {after, describe, it} from 'node:test';
import {setTimeout as pause} from 'node:timers/promises';
import {URL} from 'node:url';
import {unzipSync} from 'fflate';

import {
  addFiles,
  button,
  closeBrowser,
  fileOf,
  link,
  newTab,
  saved,
  shows,
} from '../../test/browser.js';
import {engineRuns, killEngine, withSite} from './site.js';
import {playFirstMove, playOn} from './steps.js';

/** Returns what lifts the limit. */
async function fillStorage(page, host) {
  const devTools = await page.context().newCDPSession(page);
  const {origin} = new URL(host.url);
  await devTools.send('Storage.overrideQuotaForOrigin', {origin, quotaSize: 1});
  // For half a minute Chromium goes by the room that it last knew of.
  const noise = Buffer.from(globalThis.crypto.getRandomValues(new Uint8Array(60_000)));
  for (let i = 0; !(await page.getByText('it is full').isVisible()); i++) {
    await addFiles(
      page,
      fileOf('big.sgf', `(;SZ[5]PB[Late]C[${i} ${noise.toString('hex')}];B[cc])`),
    );
    await page.locator('.stepper').waitFor();
    await pause(1000);
  }
  return () => devTools.send('Storage.overrideQuotaForOrigin', {origin});
}

const gamesIn = (zip) => Object.values(unzipSync(zip)).map((bytes) => String(Buffer.from(bytes)));

describe('the static site', () => {
  after(closeBrowser);

  it('tells of full storage, leaves the changes with a frozen tab, and stores them later', (t) =>
    withSite(t, async (page, host) => {
      await playFirstMove(page);
      const makeRoom = await fillStorage(page, host);
      const games = gamesIn(await saved(page, button(page, 'Export the library')));
      assert.ok(games.some((game) => game.includes('B[ee]')));

      const tab = await newTab(page);
      await shows(tab, 'it is full');
      const owner = await page.context().newCDPSession(page);
      await owner.send('Debugger.enable');
      await owner.send('Debugger.pause');
      await shows(tab, 'Go back to that tab');
      await owner.send('Debugger.resume');

      await makeRoom();
      await page.getByText('it is full').waitFor({state: 'detached'});
      await page.reload();
      await link(page, 'Library').click();
      await shows(page, `${games.length} games`);
    }));

  it('deletes for good while storage is full, and tells what a dying engine took along', (t) =>
    withSite(t, async (page, host) => {
      await playFirstMove(page);
      await fillStorage(page, host);
      await link(page, 'Library').click();
      const ownGame = page.getByRole('listitem').filter({hasText: 'kiai, level'});
      await ownGame.getByRole('button', {name: /Delete/}).click();
      await ownGame.waitFor({state: 'detached'});
      await button(page, 'Empty the trash').click();
      await pause(5000);
      await killEngine(page);
      await shows(page, 'the changes since then are lost');
      await page.reload();
      await shows(page, /\d+ games?|Add your games/);
      assert.equal(await ownGame.count(), 0);
    }));

  it('stores the whole library again if the browser clears it', (t) =>
    withSite(t, async (page, host) => {
      await addFiles(page, fileOf('old.sgf', '(;SZ[5]PB[Old])'));
      await page.locator('.stepper').waitFor();
      await link(page, 'Play').click();
      await playFirstMove(page);
      const devTools = await page.context().newCDPSession(page);
      const {origin} = new URL(host.url);
      await devTools.send('Storage.clearDataForOrigin', {origin, storageTypes: 'indexeddb'});
      await playOn(page, 4);
      await page.reload();
      await shows(page, 'Move 4: kiai');
      await link(page, 'Library').click();
      await shows(page, '2 games');
    }));

  it('exports without an engine, and caches no damaged one', (t) =>
    withSite(t, async (page, host) => {
      await playFirstMove(page);
      await page.evaluate(async () => {
        for (const name of await globalThis.caches.keys()) await globalThis.caches.delete(name);
      });
      host.alter = (name, content) => (name.endsWith('.wasm') ? content.subarray(0, 1e6) : content);
      await page.reload();
      await shows(page, 'The engine cannot run');
      const games = gamesIn(await saved(page, button(page, 'Export the stored games')));
      assert.deepEqual(
        games.map((game) => game.includes('B[ee]')),
        [true],
      );

      host.alter = (name, content) => content;
      await engineRuns(await newTab(page));
      await shows(page, 'Move 2: kiai');
    }));

  it('says so if the browser lets it store nothing', (t) =>
    withSite(t, async (page) => {
      await page.addInitScript(() => {
        const denial = new globalThis.DOMException('The request was denied.', 'SecurityError');
        globalThis.navigator.locks.request = () => Promise.reject(denial);
      });
      await page.reload();
      await shows(page, 'Allow this site to store data');
    }));
});
