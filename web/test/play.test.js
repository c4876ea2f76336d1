// Games against kiai, as a person plays them.
import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import {after, describe, it} from 'node:test';

import {withApp} from './app.js';
import {
  TOUCH,
  becomes,
  button,
  card,
  closeBrowser,
  expectInView,
  expectNoSidewaysScroll,
  hasBrowser,
  link,
  newTab,
  point,
  saved,
  shows,
  stones,
  until,
  vertex,
} from './browser.js';
import {sample} from './kiai.js';

/** `choices` are the labels of lists, with what to pick in each. */
async function start(page, choices, komi) {
  await page.getByText('More terms').click();
  for (const [label, value] of Object.entries(choices))
    await page.getByLabel(label).selectOption(value);
  if (komi) await page.getByLabel('Komi').fill(komi);
  await button(page, 'Start').click();
  await shows(page, 'Your move');
}

const headline = (page) => card(page, 'Game').getByRole('heading');

describe('a game against kiai', {skip: !hasBrowser && 'it needs Chromium'}, () => {
  after(closeBrowser);

  it('is played to the score, with the keyboard, a reload and a way to play on', (t) =>
    withApp(t, async (page) => {
      // So that kiai, as White, never resigns.
      await start(page, {Width: '5', Height: '5', Level: '7'}, '30.5');
      await shows(page, '5×5 · Chinese rules · komi 30.5');
      await page.getByRole('application').focus();
      for (const key of ['ArrowLeft', 'ArrowUp']) await page.keyboard.press(key);
      await shows(page, 'B4, empty');
      await page.keyboard.press('Enter');
      await shows(page, 'Move 2: kiai');
      await page.keyboard.press('Enter');
      await shows(page.getByRole('alert'), 'B4 is not allowed: there is a stone there');

      const before = await stones(page);
      await page.reload();
      await shows(page, 'Move 2: kiai');
      await becomes(() => stones(page), before);
      await button(page, 'Undo').press('Enter');
      await becomes(() => stones(page), [0, 0]);
      assert.equal(await page.evaluate(() => document.activeElement.textContent), 'Undo');

      await button(page, 'Hint').click();
      await card(page, 'Hint').getByRole('button').first().waitFor();
      await vertex(page, 'C3', 5).click();
      let moves = 2;
      for (; ; moves += 2) {
        await shows(page, new RegExp(`Move ${moves}: kiai|Pick a group`));
        if (await button(page, 'Accept the score').isVisible()) break;
        await button(page, 'Pass').click();
      }
      await button(page, 'Play on').click();
      await shows(page, 'Your move');
      await until(async () => {
        if (await button(page, 'Accept the score').isVisible()) return true;
        await button(page, 'Pass')
          .click({timeout: 500})
          .catch(() => {});
      });

      await shows(headline(page), /White wins by [\d.]+ points/);
      const dead = page.locator('.shudan-vertex.shudan-dimmed');
      const judged = await dead.count();
      await page.locator('.shudan-vertex:not(.shudan-sign_0)').first().click();
      await until(async () => (await dead.count()) !== judged);
      const [, winner, margin] = /(B|W)\w+ wins by ([\d.]+)/.exec(
        await headline(page).textContent(),
      );
      const [, black, white] = await page.locator('tr.total td').allTextContents();
      assert.equal(Math.abs(black - white), Number(margin));
      await shows(page.getByRole('table'), 'Territory');
      await button(page, 'Accept the score').dblclick();
      await shows(page, 'The game is over.');
      const sgf = String(await saved(page, button(page, 'Save SGF')));
      // The move that was taken back is still there.
      for (const part of ['SZ[5]', 'KM[30.5]', `RE[${winner}+${margin}]`, '(;B[cc]', '(;B[bb]'])
        assert.ok(sgf.includes(part), sgf);

      await button(page, 'Review this game').click();
      await shows(page.getByRole('heading', {level: 1}), 'kiai, level 7');
    }));

  it('is the same in two tabs, and outlasts a kill and a new game', (t) =>
    withApp(t, async (page, app) => {
      await start(page, {Level: '7'});
      await vertex(page, 'E5', 9).click();
      await shows(page, 'Move 2: kiai');
      const tab = await newTab(page);
      await shows(tab, 'Move 2: kiai');
      await point(tab, 0).first().click();
      await shows(page, 'Move 4: kiai');
      await point(page, 0).last().click();
      await shows(tab, 'Move 6: kiai');

      await app.restart(page, async () => {
        await button(tab, 'New game').click();
      });
      await button(tab, 'Start').click();
      await shows(tab, 'The game begins.');
      await point(page, 0).nth(3).click();
      await shows(page, 'Move 8: kiai');
      await link(tab, 'Library').click();
      await shows(tab, '2 games');
      await tab.getByRole('link', {name: /8 moves/}).click();
      await shows(tab, 'Move 8: kiai');
    }));

  it('takes a double click once, and undoes only the resignation', (t) =>
    withApp(t, async (page) => {
      await start(page, {Level: '7'});
      await vertex(page, 'E5', 9).dblclick();
      await shows(page, 'Move 2: kiai');
      await button(page, 'Pass').dblclick({delay: 150});
      await shows(page, 'Move 4: kiai');
      await button(page, 'Resign').dblclick({delay: 150});
      await shows(page, 'White wins by resignation');
      await button(page, 'Undo').press('Enter');
      await shows(page, 'Move 4: kiai');
      // That button has gone, so the focus is on what held it.
      await page.keyboard.press('Tab');
      assert.equal(await page.evaluate(() => document.activeElement.textContent), 'Pass');
    }));

  it('has a level that follows the results', (t) =>
    withApp(t, async (page) => {
      const next = async (level) => {
        await button(page, 'New game').click();
        await page
          .getByRole('option', {name: `Follows your results · now ${level}`})
          .waitFor({state: 'attached'});
      };
      await start(page, {});
      await shows(page, 'kiai, level 3');
      await button(page, 'Resign').click();
      await shows(page, 'White wins');
      await next(2);
      // With this komi the player cannot lose.
      await start(page, {Width: '3', Height: '3'}, '-50');
      await shows(page, 'kiai, level 2');
      await until(async () => {
        for (const name of ['Pass', 'Accept the score'])
          await button(page, name)
            .click({timeout: 300})
            .catch(() => {});
        return page.getByText('The game is over.').isVisible();
      });
      await shows(page, 'Black wins');
      await next(3);
    }));

  it('stops at a bad move, shows why, and offers to take it back', (t) =>
    withApp(t, async (page, app) => {
      await start(page, {Level: '7', Teaching: '3'});
      await vertex(page, 'A1', 9).click();
      await shows(headline(page), /A1 loses [\d.]+ points/);
      await until(async () => (await stones(page))[1] > 0);
      await app.restart(page);
      await page.reload();
      await button(page, 'Better move').click();
      await shows(page, /[C-G][3-7] was better/);
      await button(page, 'Take it back').click();
      await becomes(() => stones(page), [0, 0]);

      await vertex(page, 'E5', 9).click();
      await shows(page, 'Move 2: kiai');
      await vertex(page, 'J9', 9).click();
      await button(page, 'Keep it').click();
      await shows(page, 'Move 4: kiai');
    }));

  it('runs byo-yomi and Fischer clocks', (t) =>
    withApp(t, async (page) => {
      const clock = page.getByRole('timer').first();
      await page.getByLabel('Clock').selectOption('fischer');
      await page.getByLabel('Seconds a move').fill('600');
      await start(page, {Level: '7'});
      await shows(clock, /4:5\d/);
      await vertex(page, 'E5', 9).click();
      await shows(page, 'Move 2: kiai');
      await page.reload();
      await shows(clock, /14:\d\d/);

      await button(page, 'New game').click();
      await page.getByLabel('Clock').selectOption('byoyomi');
      for (const [label, value] of Object.entries({
        Minutes: '0',
        Periods: '2',
        'Seconds each': '2',
      }))
        await page.getByLabel(label, {exact: true}).fill(value);
      await button(page, 'Start').click();
      await shows(clock, '1 left');
      await shows(page, 'White wins on time');
      assert.match(
        String(await saved(page, button(page, 'Save SGF'))),
        /OT\[2x2 byo-yomi\][^]*RE\[W\+T\]/,
      );
      await button(page, 'Undo').click();
      await clock.waitFor({state: 'detached'});
    }));

  for (const [way, viewport] of Object.entries({
    upright: {width: 390, height: 844},
    sideways: {width: 844, height: 390},
  })) {
    it(`is played by touch on 19×19, ${way}`, (t) =>
      withApp(
        t,
        async (page) => {
          await button(page, '19×19').tap();
          await start(page, {Level: '1'});
          await page.evaluate(() => globalThis.scrollTo(0, 0));
          await expectInView(page, page.getByRole('application'));
          await shows(page.locator('.marks'), '19');

          await vertex(page, 'D5', 19).tap();
          await button(page, 'Down').tap();
          await expectInView(page, button(page, 'Play D4'));
          assert.deepEqual(await stones(page), [0, 0]);
          await button(page, 'Play D4').tap();
          await shows(page, 'Move 2: kiai');
          await expectInView(page, button(page, 'Pass'));

          await vertex(page, 'D4', 19).tap();
          await button(page, 'Pick D4').tap();
          await expectInView(page, page.getByRole('alert'));
          await expectNoSidewaysScroll(page);
        },
        {viewport, ...TOUCH},
      ));
  }

  it('comes over from the first release’s browser storage, with its reviewed file', (t) =>
    withApp(t, async (page) => {
      const kept = JSON.parse(fs.readFileSync(sample('browser-v1.json'), 'utf8'));
      await button(page, 'Start').waitFor();
      await page.evaluate(
        (all) =>
          Object.entries(all).forEach(([key, value]) =>
            globalThis.localStorage.setItem(key, JSON.stringify(value)),
          ),
        kept,
      );
      await page.reload();
      await shows(page, '9×9 · Japanese rules · komi 0.5');
      await becomes(() => stones(page), [3, 2]);
      await vertex(page, 'E5', 9).click();
      await button(page, 'Go on with this net').click();
      await shows(page, 'Move 5: kiai');
      await page.reload();
      await link(page, 'Library').click();
      await shows(page, '2 games');
      await shows(page, '九段');
    }));
});
