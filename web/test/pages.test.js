// The pages of runs in Chromium, as a person uses them.
import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import {join} from 'node:path';
import {after, describe, it} from 'node:test';

import {
  PHONE,
  becomes,
  button,
  card,
  closeBrowser,
  expectNoSidewaysScroll,
  expectOnlyText,
  hasBrowser,
  pointsOn,
  saved,
  shows,
  stones,
  until,
  visit,
} from './browser.js';
import {
  MARKUP,
  launch,
  listNets,
  makeRun,
  needsTrainer,
  scratch,
  serve,
  training,
  ui,
} from './kiai.js';

describe('the pages of runs', {skip: !hasBrowser && 'they need Chromium'}, () => {
  after(closeBrowser);

  it('show runs side by side, with markup in their names as text', async (t) => {
    const base = scratch(t);
    listNets(makeRun(join(base, MARKUP)), 10_000);
    makeRun(join(base, 'other'));
    const variant = {
      name: MARKUP,
      changes: {note: MARKUP},
      result: 'better',
      gain: {elo: 50, low: 20, high: 80},
      runs: [{}],
    };
    fs.writeFileSync(
      join(base, 'results.json'),
      JSON.stringify({format: 'kiai-experiment', version: 1, variants: [variant]}),
    );
    await visit(
      (await ui(t, base, '--public', '127.0.0.1')).url,
      async (page) => {
        await shows(card(page, 'Experiment'), '+50 ± 30');
        await shows(card(page, 'Experiment'), `note = ${MARKUP}`);
        await expectOnlyText(page);
        await expectNoSidewaysScroll(page);

        await page.getByRole('link', {name: MARKUP}).click();
        await shows(page.getByRole('heading', {level: 1}), MARKUP);
        const chart = page.getByRole('slider', {name: 'Elo'});
        await chart.press('Home');
        await becomes(() => chart.getAttribute('aria-valuetext'), 'After 2 games: Elo +120 ± 59');
        await button(page, 'First move').click();
        await button(page, 'Next move').click();
        await becomes(() => stones(card(page, 'Recent games')), [1, 0]);
        await button(page, 'Older').click();
        await page.getByRole('link', {name: 'Download net 9990'}).waitFor();
        assert.equal(await page.getByRole('link', {name: /Play|Library/}).count(), 0);
        await expectOnlyText(page);
        await expectNoSidewaysScroll(page);
      },
      PHONE,
    );
  });

  it('list a hosted run’s contributors and quarantines, with markup as text', async (t) => {
    const run = makeRun(scratch(t));
    for (const words of [
      ['invite', run, 'ann'],
      ['invite', run, MARKUP],
      ['purge', run, '--worker', MARKUP],
    ]) {
      const {status, output} = await launch(t, words).ended;
      assert.equal(status, 0, output);
    }
    await visit(
      (await ui(t, run, '--public', '127.0.0.1')).url,
      async (page) => {
        await shows(card(page, 'Contributors'), MARKUP);
        await shows(page.getByRole('alert'), `${MARKUP} is quarantined`);
        await expectOnlyText(page);
        await expectNoSidewaysScroll(page);
        const sgf = await saved(page, page.getByRole('link', {name: 'SGF', exact: true}));
        assert.equal(String(sgf).match(/SZ\[3\]/g).length, 2);
      },
      PHONE,
    );
  });

  it('watch a live run’s charts grow, at the address that it prints', needsTrainer, async (t) => {
    const trainer = await serve(t, training(scratch(t), '--minutes 60 --ui-port 0'));
    await visit(trainer.url, async (page) => {
      await shows(page, /Training · .* left/);
      const chart = page.getByRole('slider', {name: 'Policy loss'});
      const before = await pointsOn(chart);
      await until(async () => (await pointsOn(chart)) > before);
      trainer.child.kill('SIGINT');
      assert.equal((await trainer.ended).status, 0);
      await shows(page.getByRole('alert'), 'kiai has ended');
    });
  });

  it('fill in an empty directory’s page as its nets are rated', needsTrainer, async (t) => {
    const run = scratch(t);
    await visit((await ui(t, run)).url, async (page) => {
      await shows(page, 'No run here yet');
      for (const ratings of [2, 3]) {
        const {status, output} = await launch(
          t,
          training(run, `--no-ui --minutes 60 --steps ${10 * ratings}`),
        ).ended;
        assert.equal(status, 0, output);
        await becomes(() => pointsOn(page.getByRole('slider', {name: 'Elo'})), ratings);
      }
      await shows(page, 'Finished');
      const newest = `Download net ${fs.readdirSync(join(run, 'nets')).length - 1}`;
      const net = await saved(page, page.getByRole('link', {name: newest, exact: true}));
      assert.ok(net.equals(fs.readFileSync(join(run, 'latest.safetensors'))));
    });
  });
});
