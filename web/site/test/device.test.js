// What a device may do to the static site: close, freeze or hide a tab, end the worker, run out of
// room, install the app, and find a new version.
import assert from 'node:assert/strict';
import {Buffer} from 'node:buffer';
import * as fs from 'node:fs';
import {join} from 'node:path';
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
  point,
  saved,
  shows,
  until,
} from '../../test/browser.js';
import {BLUNDERS, scratch} from '../../test/kiai.js';
import {engineRuns, engineWorkerOf, isReadyForOffline, killEngine, withSite} from './site.js';
import {playFirstMove} from './steps.js';

async function playOn(page, number) {
  await point(page, 0).first().click();
  await shows(page, `Move ${number}: kiai`);
}

// Playwright keeps every tab in view, so this tells the page otherwise.
const setHidden = (page, value) =>
  page.evaluate((hidden) => {
    Object.defineProperty(document, 'hidden', {value: hidden, configurable: true});
    document.dispatchEvent(new globalThis.Event('visibilitychange'));
  }, value);

/** The cores that the browser's tabs keep busy for the next two seconds. */
async function busyCores(page) {
  const browser = await page.context().browser().newBrowserCDPSession();
  const seconds = async () =>
    (await browser.send('SystemInfo.getProcessInfo')).processInfo
      .filter(({type}) => type === 'renderer')
      .reduce((sum, {cpuTime}) => sum + cpuTime, 0);
  const [before, start] = [await seconds(), Date.now()];
  await pause(2000);
  return ((await seconds()) - before) / ((Date.now() - start) / 1000);
}

describe('the static site', () => {
  after(closeBrowser);

  it('goes on in a second tab when the engine’s tab closes', (t) =>
    withSite(t, async (page) => {
      await playFirstMove(page);
      const tab = await newTab(page);
      await shows(tab, 'Move 2: kiai');
      await playOn(tab, 4);
      await page.close();
      await until(() => tab.workers().length > 0);
      await playOn(tab, 6);
    }));

  it('takes the engine from a frozen tab, which then agrees', (t) =>
    withSite(t, async (page) => {
      await playFirstMove(page);
      const tab = await newTab(page);
      await shows(tab, 'Move 2: kiai');
      const owner = await page.context().newCDPSession(page);
      await owner.send('Debugger.enable');
      await owner.send('Debugger.pause');
      await playOn(tab, 4);
      await owner.send('Debugger.resume');
      await shows(page, 'Move 4: kiai');
      await playOn(page, 6);
      await shows(tab, 'Move 6: kiai');
      await tab.close();
      await page.reload();
      await shows(page, 'Move 6: kiai');
    }));

  it('tells of a worker that dies, and loses no move', (t) =>
    withSite(t, async (page) => {
      await playFirstMove(page);
      await killEngine(page);
      await playOn(page, 4);
      await engineWorkerOf(page).evaluate(() => {
        globalThis.setTimeout(() => new globalThis.WebAssembly.Module(new Uint8Array()), 300);
      });
      await shows(page.getByRole('alert'), /stopped \(.*CompileError.*Your saved games are safe/);
      await playOn(page, 6);
    }));

  it('tells of full storage, exports what it could not store, and stores that later', (t) =>
    withSite(t, async (page, host) => {
      await playFirstMove(page);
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
      const zip = await saved(page, button(page, 'Export the library'));
      const games = Object.values(unzipSync(zip)).map((bytes) => String(Buffer.from(bytes)));
      assert.ok(games.some((game) => game.includes('B[ee]')));

      await devTools.send('Storage.overrideQuotaForOrigin', {origin});
      await page.getByText('it is full').waitFor({state: 'detached'});
      await page.reload();
      await link(page, 'Library').click();
      await shows(page, `${games.length} games`);
    }));

  it('stops searching while it is hidden', (t) =>
    withSite(t, async (page) => {
      await addFiles(page, fileOf('game.sgf', '(;SZ[19]KM[7.5];B[pd];W[dd])'));
      await page.getByText('Analysed by').click();
      // One such search takes minutes.
      await page.getByLabel('Visits a move').selectOption('8192');
      await button(page, 'Analyse the game').click();
      await until(async () => (await busyCores(page)) > 0.3);
      await setHidden(page, true);
      await pause(1000);
      assert.ok((await busyCores(page)) < 0.1);
      await setHidden(page, false);
      await until(async () => (await busyCores(page)) > 0.3);
    }));

  it('has a manifest without errors, and opens the files that the system hands it', (t) =>
    withSite(t, async (page) => {
      const devTools = await page.context().newCDPSession(page);
      const {errors, data} = await devTools.send('Page.getAppManifest');
      assert.deepEqual(errors, []);
      assert.deepEqual(Object.values(JSON.parse(data).file_handlers[0].accept), [['.sgf']]);
      await page.addInitScript((text) => {
        const files = [{getFile: async () => new globalThis.File([text], 'game.sgf')}];
        const value = {setConsumer: (consume) => consume({files})};
        Object.defineProperty(globalThis, 'launchQueue', {value});
      }, BLUNDERS);
      await page.reload();
      await shows(page, 'Move 0 of 12');
    }));

  it('updates when the user agrees, also offline, and keeps the library', (t) =>
    withSite(t, async (page, host) => {
      await playFirstMove(page);
      await until(() => isReadyForOffline(page));
      const newer = scratch(t);
      fs.cpSync(host.folder, newer, {recursive: true});
      const script = join(newer, 'service-worker.js');
      const text = fs.readFileSync(script, 'utf8');
      fs.writeFileSync(
        script,
        text.replace('version:"', '$&2').replace('<body>', '<body id=newer>'),
      );
      Object.assign(host, {folder: newer, sentBytes: 0});

      await setHidden(page, false);
      await shows(page, 'A new version of kiai is ready');
      assert.ok(host.sentBytes < 1e5, 'unchanged files were fetched again');
      host.stop();
      await button(page, 'Update').click();
      await page.locator('#newer').waitFor();
      await engineRuns(page);
      await shows(page, 'Move 2: kiai');
      assert.equal((await page.evaluate(() => globalThis.caches.keys())).length, 1);
    }));
});
