// The pages in Chromium, as a person uses them. Each test also fails on an error in the page, or a
// request to another address.
import assert from 'node:assert/strict';
import {Buffer} from 'node:buffer';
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
  hasBrowser,
  point,
  pointsOn,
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

const REAL_GAME = '/usr/share/goban/Hon-41-1.mgt';

async function saved(page, control) {
  const [download] = await Promise.all([page.waitForEvent('download'), control.click()]);
  return fs.readFileSync(await download.path());
}

function paste(page, text) {
  return page.getByLabel('Paste a game').evaluate((field, text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData('text/plain', text);
    field.dispatchEvent(new ClipboardEvent('paste', {clipboardData, bubbles: true}));
  }, text);
}

async function expectOnlyText(page) {
  assert.equal(await page.locator('#planted').count(), 0);
  assert.notEqual(await page.title(), 'planted');
}

describe('the pages', {skip: !hasBrowser && 'they need Chromium'}, () => {
  after(closeBrowser);

  it('play a game to the score', async (t) => {
    await visit((await ui(t)).url, async (page) => {
      const status = card(page, 'Game').getByRole('heading');
      await page.getByLabel('Width').selectOption('5');
      await page.getByLabel('Height').selectOption('5');
      await page.getByLabel('Level').selectOption('7');
      // So that kiai, as White, never resigns.
      await page.getByLabel('Komi').fill('30.5');
      await button(page, 'Start').click();
      await shows(page, '5×5 · Chinese rules · komi 30.5');

      await page.getByRole('application').focus();
      for (const key of ['ArrowLeft', 'ArrowUp']) await page.keyboard.press(key);
      await shows(page, 'B4, empty');
      await page.keyboard.press('Enter');
      await shows(page, 'Move 2: kiai');
      await page.keyboard.press('Enter');
      await shows(page, 'B4 is not allowed: there is a stone there');

      const before = await stones(page);
      await page.reload();
      await shows(page, 'Move 2: kiai');
      await becomes(() => stones(page), before);
      await button(page, 'Undo').click();
      await becomes(() => stones(page), [0, 0]);

      await button(page, 'Hint').click();
      await card(page, 'Hint').getByRole('button').first().waitFor();
      await point(page, 0).nth(12).click();
      for (let moves = 2; ; moves += 2) {
        await shows(page, new RegExp(`Move ${moves}: kiai|Pick a group`));
        if (await button(page, 'Accept the score').isVisible()) break;
        await button(page, 'Pass').click();
      }

      await shows(status, /White wins by [\d.]+ points/);
      const dead = page.locator('.shudan-vertex.shudan-dimmed');
      const judged = await dead.count();
      await page.locator('.shudan-vertex:not(.shudan-sign_0)').first().click();
      await until(async () => (await dead.count()) !== judged);
      await shows(status, /wins by/);
      const [, winner, margin] = /(B|W)\w+ wins by ([\d.]+)/.exec(await status.textContent());
      await button(page, 'Accept the score').click();
      await shows(page, 'The game is over.');
      const sgf = String(await saved(page, button(page, 'Save SGF')));
      for (const part of ['SZ[5]', 'KM[30.5]', `RE[${winner}+${margin}]`, ';B[cc]'])
        assert.ok(sgf.includes(part), sgf);

      await button(page, 'Review this game').click();
      await shows(page.getByRole('heading'), 'kiai, level 7');
    });
  });

  it('start a handicap game against a net of the run', async (t) => {
    await visit(
      (await ui(t, makeRun(scratch(t)))).url,
      async (page) => {
        await page.getByRole('link', {name: 'Play net 1'}).click();
        await page.getByLabel('Rules').selectOption('japanese');
        await page.getByLabel('Handicap').selectOption('4');
        await becomes(() => stones(page), [4, 0]);
        await button(page, 'Start').click();
        await shows(page, 'Move 1: kiai');
        await shows(page, /Japanese rules · komi 0.5\s*Net: Net 1 of the run/);
        await expectNoSidewaysScroll(page);
        await button(page, 'Resign').click();
        await shows(page, 'White wins by resignation');
      },
      PHONE,
    );
  });

  it(
    'review a real game',
    {skip: !fs.existsSync(REAL_GAME) && 'it needs goban-original-games'},
    async (t) => {
      const record = fs.readFileSync(REAL_GAME, 'latin1');
      const moves = record.match(/;\s*[BW]\[/g).length;
      await visit(`${(await ui(t)).url}#review`, async (page) => {
        const counter = page.locator('.stepper output');
        await page.getByLabel('Visits a move').selectOption('1');
        await page.locator('input[type=file]').setInputFiles(REAL_GAME);
        await shows(counter, `Move 0 of ${moves}`);
        await shows(page, 'The built-in net is small');
        await page.getByRole('progressbar').waitFor({state: 'detached'});
        for (const name of ["Black's win rate", 'Score']) {
          assert.equal(await pointsOn(page.getByRole('slider', {name})), moves + 1);
        }

        for (const key of ['ArrowRight', 'ArrowRight', 'ArrowRight', 'ArrowLeft'])
          await page.keyboard.press(key);
        await becomes(() => stones(page), [1, 1]);
        await page.getByRole('slider', {name: 'Score'}).press('Shift+ArrowRight');
        await shows(counter, `Move 12 of`);
        await page.getByLabel('Ownership').check();
        await page.locator('.ownership rect').first().waitFor();

        await point(page, 0).first().click();
        await shows(counter, 'Move 12 + 1 of yours');
        await card(page, 'White to play').locator('.candidates button').first().waitFor();
        await page.keyboard.press('Escape');
        await shows(counter, `Move 12 of`);

        const worst = card(page, 'Worst mistakes').locator('.mistakes button').first();
        const [, number, better] = /(\d+)\. .*Better: (pass|[A-T]\d+)/.exec(
          await worst.textContent(),
        );
        await worst.click();
        await shows(counter, `Move ${number - 1} of`);
        assert.equal(await page.locator('.candidates b').first().textContent(), better);

        const annotated = String(await saved(page, button(page, 'Save annotated SGF')));
        assert.ok(annotated.match(/;\s*[BW]\[/g).length > moves);

        await page.locator('input[type=file]').setInputFiles({
          name: 'notes.sgf',
          mimeType: 'text/plain',
          buffer: Buffer.from('No game'),
        });
        await shows(page.getByRole('alert'), 'Cannot open notes.sgf');
        await page.reload();
        await shows(counter, `of ${moves}`);
      });
    },
  );

  it('keep markup in a game as text', async (t) => {
    const properties = ['PB', 'PW', 'EV', 'RE', 'C'].map((name) => `${name}[${MARKUP}]`).join('');
    await visit(
      `${(await ui(t)).url}#review`,
      async (page) => {
        await paste(page, `(;SZ[5]${properties};B[cc])`);
        assert.equal(await page.locator('.comment').textContent(), MARKUP);
        assert.equal(
          (await page.getByRole('heading', {level: 1}).textContent()).split(MARKUP.slice(0, 30))
            .length,
          3,
        );
        await expectOnlyText(page);
        await expectNoSidewaysScroll(page);
      },
      PHONE,
    );
  });

  it('hand a file’s bytes over unchanged, after a reload too', async (t) => {
    const shiftJis = Buffer.from(
      '(;CA[Shift_JIS]SZ[5]PB[\x96\x7b\x88\xf6\x96\x56];B[cc])',
      'latin1',
    );
    await visit(`${(await ui(t)).url}#review`, async (page) => {
      await page
        .locator('input[type=file]')
        .setInputFiles({name: 'old.sgf', mimeType: 'text/plain', buffer: shiftJis});
      await shows(page, '本因坊');
      await page.reload();
      await shows(page, '本因坊');
    });
  });

  it('say what was guessed about a file, and read it in a chosen encoding', async (t) => {
    const buffer = Buffer.from('(;SZ[5]PB[\xbe\xc5\xb6\xce];B[cc])(;SZ[5];B[aa])', 'latin1');
    await visit(`${(await ui(t)).url}#review`, async (page) => {
      await page
        .locator('input[type=file]')
        .setInputFiles({name: 'two.sgf', mimeType: 'text/plain', buffer});
      await shows(page.getByRole('note'), 'Komi 6.5 is a guess');
      await shows(page.getByRole('note'), 'The file holds 2 games');
      await shows(page.getByRole('note'), 'under “Text encoding”');
      await page.getByLabel('Text encoding').selectOption('GB18030');
      await shows(page, '九段');
    });
  });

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
        assert.equal(await page.getByRole('link', {name: /Play|Review/}).count(), 0);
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
