// Nets on the static site: from a file, and from a run's public dashboard.
import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import {join} from 'node:path';
import {after, describe, it} from 'node:test';

import {
  button,
  closeBrowser,
  fileOf,
  launchBrowser,
  link,
  point,
  shows,
} from '../../test/browser.js';
import {makeRun, root, scratch, ui} from '../../test/kiai.js';
import {withSite} from './site.js';
import {hostSite} from './staticHost.js';
import {pickNet, playFirstMove} from './steps.js';

/** A net of Leela Zero's for 19x19, all of whose weights are 1. */
function leelaNet(blocks, channels) {
  const unit = (depth, outputs) => [depth * outputs, outputs, outputs, outputs];
  const counts = [
    unit(9 * 18, channels),
    ...Array(2 * blocks).fill(unit(9 * channels, channels)),
    [...unit(channels, 2), 722 * 362, 362],
    [...unit(channels, 1), 361 * 256, 256, 256, 1],
  ].flat();
  return `1\n${counts.map((count) => `${'1 '.repeat(count - 1)}1\n`).join('')}`;
}

describe('the static site', () => {
  after(closeBrowser);

  it('plays with a picked net, and still has it after a reload', (t) =>
    withSite(t, async (page) => {
      await pickNet(page, fileOf('notes.txt', 'No net'));
      await shows(page.getByRole('alert'), 'notes.txt');
      await pickNet(page, join(root, 'nets/9x9.safetensors'));
      await page
        .getByRole('option', {name: '9x9.safetensors', selected: true})
        .waitFor({state: 'attached'});
      await link(page, 'Play').click();
      await playFirstMove(page);
      await page.reload();
      await point(page, 0).first().click();
      await shows(page, 'Move 4: kiai');
      await shows(page, 'Net: 9x9.safetensors');
    }));

  it('refuses a net that is too large, and goes on with the game', (t) =>
    withSite(t, async (page) => {
      await playFirstMove(page);
      const file = join(scratch(t), 'huge.txt');
      fs.writeFileSync(file, '');
      fs.truncateSync(file, 201e6);
      await pickNet(page, file);
      await shows(page.getByRole('alert'), 'too large for a browser; pick one of at most 200 MB');
      // This file is within that limit, but its weights would take 2.4 GB.
      fs.writeFileSync(file, leelaNet(35, 384));
      await pickNet(page, file);
      await shows(page.getByRole('alert'), "too large for this browser's memory");
      await link(page, 'Play').click();
      await point(page, 0).first().click();
      await shows(page, 'Move 4: kiai');
    }));

  it('is offered by a public dashboard, with the run’s newest net', async (t) => {
    const host = await hostSite(t);
    const {url} = await ui(t, makeRun(scratch(t)), '--public', '127.0.0.1', '--site', host.url);
    const browser = await launchBrowser();
    t.after(() => browser.close());
    const page = await browser.newPage();
    await page.goto(url);
    await link(page, 'Play the newest net in your browser').click();
    await button(page, 'Get it and play').click();
    await playFirstMove(page);
    await shows(page, /Net: Net 1 of/);
    assert.ok(page.url().startsWith(host.url));
  });
});
