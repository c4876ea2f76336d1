// The static site when its host has a new version.
import assert from 'node:assert/strict';
import {after, it} from 'node:test';

import {button, closeBrowser, shows, until, vertex} from '../../test/browser.js';
import {isReadyForOffline, withSite} from './site.js';
import {changedSite} from './staticHost.js';
import {playFirstMove, setHidden} from './steps.js';

after(closeBrowser);

it('the static site updates when the user agrees, also offline, and keeps the library', (t) =>
  withSite(t, async (page, host) => {
    await playFirstMove(page);
    await until(() => isReadyForOffline(page));
    const fetched = [];
    host.folder = changedSite(t, {
      'is a stone there': 'is a piece there',
      '={version:"': '={ version:"2',
    });
    host.alter = (name, content) => (fetched.push(name), content);

    await setHidden(page, false);
    await shows(page, 'A new version of kiai is ready');
    assert.ok(!fetched.some((name) => name.endsWith('.css')), 'unchanged files were fetched again');
    host.stop();
    await Promise.all([page.waitForEvent('load'), button(page, 'Update').click()]);
    await shows(page, 'Move 2: kiai');
    await vertex(page, 'E5', 9).click();
    await shows(page, 'there is a piece there');
    assert.equal((await page.evaluate(() => globalThis.caches.keys())).length, 1);
  }));
