// A first visit to the static site, and a second one offline.
import assert from 'node:assert/strict';
import {readdirSync, statSync} from 'node:fs';
import {join} from 'node:path';
import {after, describe, it} from 'node:test';

import {closeBrowser, link, point, shows, until} from '../../test/browser.js';
import {isReadyForOffline, withSite} from './site.js';
import {SITE} from './staticHost.js';
import {playFirstMove, reviewAGame} from './steps.js';

describe('the static site', () => {
  after(closeBrowser);

  it('plays after a small download, with threads, and goes on offline', (t) =>
    withSite(t, async (page, host) => {
      await playFirstMove(page);
      const whole = readdirSync(SITE).reduce(
        (sum, file) => sum + statSync(join(SITE, file)).size,
        0,
      );
      t.diagnostic(`${host.sentBytes} bytes before the first move, of ${whole}`);
      assert.ok(host.sentBytes <= 12e6 && whole <= 20e6);

      await until(() => isReadyForOffline(page));
      host.stop();
      await page.reload();
      await shows(page, 'Move 2: kiai');
      await point(page, 0).first().click();
      await shows(page, 'Move 4: kiai');
      await reviewAGame(page);
      await link(page, 'Library').click();
      await shows(page, '2 games');
      await shows(page, 'The browser may delete them');
      await link(page, 'Nets').click();
      const cores = await page.evaluate(() => globalThis.navigator.hardwareConcurrency);
      await shows(page, `searches with ${Math.min(cores, 8)} thread`);
    }));

  it('plays and reviews with one thread where no service worker may run', (t) =>
    withSite(
      t,
      async (page) => {
        await playFirstMove(page);
        await reviewAGame(page);
        await link(page, 'Nets').click();
        await shows(page, 'searches with 1 thread.');
      },
      {serviceWorkers: 'block'},
    ));
});
