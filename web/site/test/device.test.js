// What a device may do to the static site: close, freeze or hide a tab, end the worker, and
// install the app.
import assert from 'node:assert/strict';
import {after, describe, it} from 'node:test';
import {setTimeout as pause} from 'node:timers/promises';

import {
  addFiles,
  button,
  closeBrowser,
  fileOf,
  newTab,
  point,
  shows,
  until,
} from '../../test/browser.js';
import {BLUNDERS} from '../../test/kiai.js';
import {engineWorkerOf, killEngine, withSite} from './site.js';
import {playFirstMove, playOn, setHidden} from './steps.js';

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

  it('starts again if the worker hangs', (t) =>
    withSite(t, async (page) => {
      await page.clock.install();
      await page.reload();
      await playFirstMove(page);
      await engineWorkerOf(page).evaluate(() => {
        globalThis.setTimeout(() => {
          for (;;);
        }, 300);
      });
      await pause(1000);
      await point(page, 0).first().click();
      await page.clock.runFor(200_000);
      await shows(page.getByRole('alert'), 'it no longer answered');
      await playOn(page, 4);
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
});
