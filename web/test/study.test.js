// Reviewing and editing a game, and life and death.
import assert from 'node:assert/strict';
import {Buffer} from 'node:buffer';
import * as fs from 'node:fs';
import {after, describe, it} from 'node:test';
import sgf from '@sabaki/sgf';

import {withApp} from './app.js';
import {
  PHONE,
  addFiles,
  becomes,
  button,
  card,
  closeBrowser,
  expectNoSidewaysScroll,
  expectOnlyText,
  fileOf,
  hasBrowser,
  link,
  newTab,
  pointsOn,
  saved,
  shows,
  stones,
  until,
  vertex,
} from './browser.js';
import {BLUNDERS, MARKUP} from './kiai.js';

const REAL_GAME = '/usr/share/goban/Hon-41-1.mgt';

const LESSON = String.raw`(;GM[1]FF[4]CA[UTF-8]SZ[9]KM[6.5]RU[Japanese]PB[Ann]PW[本因坊]GC[A lesson]ZZ[unknown][values]
AB[aa:bb]C[Start \] here \\]
;W[ee]C[Centre]TR[ee]LB[cc:A][gg:long label]AR[aa:cc]BL[12.5]
(;B[gc]SQ[gc][ee]N[Main];W[cg]TE[1]MA[ah:bi])
(;B[cg]CR[cg]C[Other way](;W[gc]DD[aa])(;AE[aa]PL[W];W[]VW[])))`;

const counter = (page) => page.locator('.stepper output');

async function open(page, text) {
  await addFiles(page, fileOf('game.sgf', text));
  await counter(page).waitFor();
}

/** The saved game as Sabaki reads it, without kiai's own properties. */
async function savedTree(page) {
  await button(page, 'Review').click();
  return plain(sgf.parse(String(await saved(page, button(page, 'Save SGF'))))[0]);
}

const plain = ({data, children}) => ({
  data: Object.fromEntries(Object.entries(data).filter(([name]) => !name.startsWith('XK'))),
  children: children.map(plain),
});

const reviewEnds = (page) =>
  until(
    async () =>
      (await page.locator('.mistakes button').count()) > 0 &&
      !(await page.getByRole('progressbar').isVisible()),
  );

describe('a game in the library', {skip: !hasBrowser && 'it needs Chromium'}, () => {
  after(closeBrowser);

  it('is reviewed, and keeps its analysis, its variations and the place', (t) =>
    withApp(t, async (page, app) => {
      await open(page, BLUNDERS);
      await reviewEnds(page);
      assert.equal(await pointsOn(page.getByRole('slider', {name: 'Score'})), 13);
      const worst = page.locator('.mistakes button').first();
      const [, number] = /(\d+)\. .*Better: [A-J]\d/.exec(await worst.textContent());
      await worst.click();
      await shows(counter(page), `Move ${number} of 12`);
      const headline = () => page.locator('.outlook > span').first().textContent();
      await until(async () => /^(0|[BW]\+)/.test(await headline()));
      const ofGame = await headline();

      // The better line becomes a variation, with its own headline and verdict. The search goes
      // on, and may change its mind between a look at the button and a click.
      const better = await card(page, 'Position')
        .getByRole('button', {name: /^Better: /})
        .evaluate((it) => (it.click(), it.textContent.replace('Better: ', '')));
      await shows(card(page, 'Position'), `${number}. ${better}`);
      await shows(card(page, 'Position').locator('.tag'), /best|good/);
      const points = (text) => Number(text.replace('B+', '').replace('W+', '-'));
      await until(async () => points(await headline()) > points(ofGame) + 2);
      await page.keyboard.press('ArrowRight');
      await shows(counter(page), `Move ${Number(number) + 1} of`);
      const visits = async () => parseFloat(await page.locator('.depth').textContent());
      const first = await visits();
      await until(async () => (await visits()) !== first);
      await page.getByLabel('Ownership').check();
      await page.locator('.ownership rect').first().waitFor();

      const inVariation = await stones(page);
      await app.restart(page);
      await page.reload();
      await becomes(() => stones(page), inVariation);
      await page.locator('.mistakes button').first().waitFor();
      assert.equal(await page.getByRole('progressbar').count(), 0);
      await page.keyboard.press('Escape');
      await shows(counter(page), `Move ${number - 1} of 12`);
      const annotated = String(await saved(page, button(page, 'Save annotated SGF')));
      assert.match(annotated, /Worst mistakes/);
      assert.doesNotMatch(annotated, /unfinished/);
    }));

  it(
    'is marked as a part if it is saved early, and a second review does not end the first',
    {skip: !fs.existsSync(REAL_GAME) && 'it needs goban-original-games'},
    (t) =>
      withApp(t, async (page) => {
        await open(page, fs.readFileSync(REAL_GAME));
        await page.getByRole('progressbar').waitFor();
        assert.match(
          String(await saved(page, button(page, 'Save annotated SGF'))),
          /This analysis is unfinished/,
        );
        await page.getByText('Analysed by Built-in').click();
        await shows(page, 'The built-in net is small');

        const tab = await newTab(page);
        await open(tab, BLUNDERS);
        await reviewEnds(tab);
        const done = () => page.getByRole('progressbar').evaluate((bar) => bar.value);
        const before = await done();
        await until(async () => (await done()) > before + 2);
        await page.getByRole('slider', {name: 'Score'}).press('Shift+ArrowRight');
        await shows(counter(page), /Move [1-9]\d* of/);
      }),
  );

  it('shows all of a file, and comes back from edits with nothing lost', (t) =>
    withApp(t, async (page, app) => {
      await open(page, LESSON);
      await shows(page, 'Start ] here \\');
      await page.keyboard.press('ArrowRight');
      await shows(page, 'Centre');
      await becomes(() => page.locator('.marks .label').allTextContents(), ['A', 'long la…']);
      assert.equal(await page.locator('.marks .shape').count(), 2);
      assert.equal(await page.locator('.tree g').count(), 8);
      for (const key of ['ArrowRight', 'ArrowDown']) await page.keyboard.press(key);
      await shows(page, 'Other way');
      const expected = plain(sgf.parse(LESSON)[0]);
      assert.deepEqual(await savedTree(page), expected);

      const tab = await newTab(page);
      await button(page, 'Edit').click();
      await page.getByLabel('Comment').fill('A new ] thought');
      await button(page, 'Triangle').click();
      await vertex(page, 'C3', 9).click();
      await button(page, 'Letter').click();
      for (const name of ['A1', 'B1']) await vertex(page, name, 9).click();
      await shows(tab, 'A new ] thought');
      await becomes(() => tab.locator('.marks .label').allTextContents(), ['A', 'B']);
      await app.restart(page);
      await vertex(tab, 'J1', 9).click();
      await shows(counter(tab), 'Move 3 of 3');

      await button(page, 'Delete from here').click();
      await shows(counter(tab), 'Move 1 of 3');
      await button(page, 'Undo').click();
      await becomes(() => page.locator('.tree g').count(), 9);
      await button(page, 'Make main line').click();
      await button(page, 'Back to the game').waitFor({state: 'detached'});

      const other = expected.children[0].children.reverse()[0];
      other.data = {B: ['cg'], C: ['A new ] thought'], TR: ['cg'], LB: ['ai:A', 'bi:B']};
      other.children.push({data: {W: ['ii']}, children: []});
      assert.deepEqual(await savedTree(page), expected);
    }));

  it('takes text as people type it, and an edit lands where the reader is', (t) =>
    withApp(t, async (page) => {
      await open(page, BLUNDERS);
      await button(page, 'Edit').click();
      await button(page, 'Next move').click();
      await page.getByLabel('Event').pressSequentially('A b', {delay: 400});
      await page.getByLabel('Comment').pressSequentially('a b\nc', {delay: 400});
      await page.keyboard.type('!');
      await button(page, 'Last move').click();
      await button(page, 'Delete from here').click();
      await shows(counter(page), 'Move 11 of 11');
      const {data, children} = await savedTree(page);
      assert.deepEqual([data.EV, children[0].data.C], [['A b'], ['a b\nc!']]);

      // A move that is tried after the last one is no part of the game.
      await vertex(page, 'J9', 9).click();
      await shows(counter(page), 'Move 12 of 12');
      await button(page, 'Back to the game').click();
      await shows(counter(page), 'Move 11 of 11');
    }));

  it('keeps both comments when two tabs write at once', (t) =>
    withApp(t, async (page) => {
      await open(page, '(;SZ[5]C[Old])');
      await button(page, 'Edit').click();
      const tab = await newTab(page);
      await Promise.all([page, tab].map((one) => one.getByLabel('Comment').waitFor()));
      await Promise.all([
        page.getByLabel('Comment').fill('Mine'),
        tab.getByLabel('Comment').fill('Yours'),
      ]);
      for (const one of [page, tab])
        await until(async () =>
          /^(Mine\n\nYours|Yours\n\nMine)$/.test(await one.getByLabel('Comment').inputValue()),
        );
    }));

  it('has its komi, rules and encoding corrected, and keeps its edits', (t) =>
    withApp(t, async (page) => {
      await open(
        page,
        Buffer.from('(;CA[ISO-8859-1]AP[foxwq]SZ[5]KM[0]PB[\xbe\xc5\xb6\xce];B[cc])', 'latin1'),
      );
      await shows(page.getByRole('note'), 'Komi 6.5 is a guess');
      await button(page, 'Correct').click();
      await page.getByLabel('Comment').fill('Café');
      await page.getByLabel('Rules').selectOption('chinese');
      // The guess follows the rules, which changes the field.
      await shows(page, 'Chinese rules · komi 7.5');
      await page.getByLabel('Komi').fill('0');
      await page.getByLabel('Komi').press('Tab');
      await shows(page, 'Chinese rules · komi 0');
      await page.getByRole('note').waitFor({state: 'detached'});
      await page.getByLabel('Text encoding').selectOption('GB18030');
      await shows(page.getByRole('heading', {level: 1}), '九段');
      const {data} = await savedTree(page);
      assert.deepEqual(
        [data.PB, data.C, data.KM, data.RU],
        [['九段'], ['Café'], ['0'], ['Chinese']],
      );
    }));

  it('keeps markup as text', (t) =>
    withApp(
      t,
      async (page) => {
        const properties = ['PB', 'BR', 'PW', 'EV', 'RE', 'DT', 'GC', 'N', 'C']
          .map((name) => `${name}[${MARKUP}]`)
          .join('');
        await link(page, 'Library').click();
        await page.getByLabel('Paste a game').evaluate((field, text) => {
          const clipboardData = new DataTransfer();
          clipboardData.setData('text/plain', text);
          field.dispatchEvent(new ClipboardEvent('paste', {clipboardData, bubbles: true}));
        }, `(;SZ[5]${properties}LB[aa:${MARKUP}];B[aa];W[cc])`);
        assert.equal(
          await page.locator('.comment').textContent(),
          Array(3).fill(MARKUP).join('\n\n'),
        );
        await reviewEnds(page);
        for (const go of [
          () => {},
          () => button(page, 'Edit').click(),
          () => link(page, 'Library').click(),
          () => link(page, 'Learn').click(),
          () => button(page, 'Practise').click(),
        ]) {
          await go();
          await page.locator('bdi', {hasText: MARKUP}).first().waitFor();
          await expectOnlyText(page);
          await expectNoSidewaysScroll(page);
        }
      },
      PHONE,
    ));

  it('is set up from nothing, and a marked group is solved', (t) =>
    withApp(t, async (page) => {
      await link(page, 'Library').click();
      for (const side of ['Width', 'Height']) await page.getByLabel(side).selectOption('9');
      await button(page, 'Set up a position').click();
      for (const [color, names] of Object.entries({
        black: 'A2 B2 C2 D2 D1 J9 J9',
        white: 'A3 B3 C3 D3 E3 E2 E1',
      })) {
        await button(page, `Set up ${color} stones`).click();
        for (const name of names.split(' ')) {
          const before = String(await stones(page));
          await vertex(page, name, 9).click();
          await until(async () => String(await stones(page)) !== before);
        }
      }
      assert.deepEqual(await stones(page), [5, 7]);
      await button(page, 'Life and death').click();
      await vertex(page, 'B2', 9).click();
      await becomes(() => page.locator('.fate').allInnerTexts(), ['Black lives', 'Black dies']);
      await page.reload();
      await becomes(() => button(page, 'Show B1').count(), 2);
    }));

  it('opens as a problem, and any try is answered', (t) =>
    withApp(t, async (page) => {
      await open(page, '(;SZ[19];AB[ar:dr][ds]AW[aq:eq][er][es][pd]C[Black to live])');
      await becomes(() => page.locator('.fate').allInnerTexts(), ['Black lives', 'Black dies']);
      await button(page, 'Try for White').click();
      await vertex(page, 'A1', 19).click();
      await vertex(page, 'B1', 19).and(page.locator('.shudan-sign_1')).waitFor();
      await shows(page.locator('.fate').first(), 'Black lives');
      await button(page, 'Back to the problem').click();
      await button(page, 'Try for Black').click();
      await vertex(page, 'A1', 19).click();
      await shows(page, 'White needs no move');
      await becomes(() => page.locator('.fate').allInnerTexts(), ['Black dies', 'Black dies']);
      await button(page, 'Back to the problem').click();
      await vertex(page, 'B1', 19).click();
      await becomes(() => page.locator('.fate').allInnerTexts(), ['Black lives', 'Black lives']);
      await card(page, 'Variations').waitFor();
    }));
});
