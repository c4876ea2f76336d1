// Nets on the static site: from a file, and from a run's public dashboard.
import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import {join} from 'node:path';
import {after, describe, it} from 'node:test';

import {
  becomes,
  button,
  closeBrowser,
  fileOf,
  launchBrowser,
  link,
  point,
  shows,
  until,
} from '../../test/browser.js';
import {needsTrainer, root, scratch, serve} from '../../test/kiai.js';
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

  it('plays with a picked net, and has it until it is removed', (t) =>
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

      const bytes = fs.readFileSync(join(root, 'nets/9x9.safetensors'));
      await pickNet(page, fileOf('x'.repeat(5000), bytes));
      await page.getByRole('option', {name: /^x+$/, selected: true}).waitFor({state: 'attached'});
      await page.reload();
      await page.getByRole('button', {name: /^Remove x+$/}).click();
      await becomes(() => page.getByRole('option').count(), 1);
      await page.reload();
      await becomes(() => page.getByRole('option').allTextContents(), ['Built-in']);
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

  it(
    'is offered by a hosted run, whose net plays on its own board and judges nothing',
    needsTrainer,
    async (t) => {
      const host = await hostSite(t);
      const run = join(scratch(t), 'run');
      const {url} = await serve(t, [
        'serve',
        run,
        '--size',
        '5',
        '--port',
        'auto',
        '--site',
        host.url,
      ]);
      const browser = await launchBrowser();
      t.after(() => browser.close());
      const page = await browser.newPage();
      await until(() => page.goto(url).catch(() => false));
      await link(page, 'Play the newest net in your browser').click();
      await button(page, 'Get it and play').click();
      await button(page, 'Start').click();
      await shows(page, /Net: Net 0 of/);
      await shows(page, '5×5 ·');
      assert.ok(page.url().startsWith(host.url));
      await link(page, 'Nets').click();
      await page
        .getByRole('option', {name: 'Built-in', selected: true})
        .waitFor({state: 'attached'});
    },
  );
});
