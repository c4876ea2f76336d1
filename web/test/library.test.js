// The library, a player's report, and the drills.
import assert from 'node:assert/strict';
import {Buffer} from 'node:buffer';
import * as fs from 'node:fs';
import {join} from 'node:path';
import {after, describe, it} from 'node:test';
import {unzipSync} from 'fflate';

import {withApp} from './app.js';
import {
  PHONE,
  addFiles,
  becomes,
  button,
  card,
  closeBrowser,
  expectInView,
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
import {BLUNDERS, scratch} from './kiai.js';

const game = (black, white, date, result) =>
  `(;SZ[5]KM[0.5]RU[Chinese]PB[${black}]PW[${white}]DT[${date}]RE[${result}];B[cc])`;
const GAMES = [
  game('Ann', 'Bob', '2023-05-01', 'B+R'),
  game('Bob', 'Ann', '2024-01-15', 'B+3'),
  game('Cy', 'Bob', '2024-06-30', 'W+T'),
];

const listed = (page) => async () =>
  (await page.locator('.rows .names').allInnerTexts()).map((names) =>
    names.split(/\s+/).filter(Boolean).join(' '),
  );

describe('the library', {skip: !hasBrowser && 'it needs Chromium'}, () => {
  after(closeBrowser);

  it('takes files and folders, is searched, and is the same in two tabs', (t) =>
    withApp(t, async (page, app) => {
      await addFiles(page, fileOf('two.sgf', GAMES[0] + GAMES[1]), fileOf('notes.sgf', 'No game'));
      await shows(page.getByRole('alert'), 'Added 2 games.');
      await shows(page.getByRole('alert'), 'Cannot open notes.sgf');
      await card(page, '2 games').waitFor();
      const folder = scratch(t);
      fs.mkdirSync(join(folder, 'deep'));
      for (const [name, text] of [
        ['a.sgf', GAMES[0]],
        ['deep/c.SGF', GAMES[2]],
        ['a.kiai.sgf', BLUNDERS],
        ['photo.jpg', ''],
      ])
        fs.writeFileSync(join(folder, name), text);
      await page.getByLabel('Choose a folder').setInputFiles(folder);
      await shows(page, 'Added 1 game. The library had 1 already.');
      const tab = await newTab(page);
      await becomes(listed(tab), ['Cy Bob', 'Bob Ann', 'Ann Bob']);

      await page.getByLabel('Player or event').fill('aNN');
      await becomes(listed(page), ['Bob Ann', 'Ann Bob']);
      await page.getByLabel('Result').selectOption('lost');
      await becomes(listed(page), ['Bob Ann']);
      await app.restart(page);
      await page.reload();
      await becomes(listed(page), ['Bob Ann']);
      await tab.getByLabel('From').fill('2024-01-15');
      await becomes(listed(tab), ['Cy Bob', 'Bob Ann']);
      await tab.getByLabel('To', {exact: true}).fill('2024-06-29');
      await becomes(listed(tab), ['Bob Ann']);

      await button(page, 'Delete').dblclick();
      await shows(tab, '0 of 2 games');
      await button(page, 'Undo').click();
      await becomes(listed(tab), ['Bob Ann']);
    }));

  it('is exported whole, and takes that back', (t) =>
    withApp(t, async (page) => {
      await addFiles(
        page,
        ...GAMES.map((text, i) => fileOf(`${i}.sgf`, text.replace('Cy', '本因坊'))),
      );
      await shows(page, 'Added 3 games.');
      const zip = await saved(page, button(page, 'Export all'));
      const texts = Object.values(unzipSync(zip)).map((bytes) => String(Buffer.from(bytes)));
      assert.deepEqual(
        texts.map((text) => /PB\[(.*?)\]/.exec(text)[1]),
        ['本因坊', 'Bob', 'Ann'],
      );
      await button(page, 'Delete').first().click();
      await shows(page, '2 games');
      await addFiles(page, fileOf('kiai-games.zip', zip));
      await shows(page, 'Added 1 game. The library had 2 already.');
    }));

  it('says in view why a file cannot be opened, and asks for an encoding that it cannot tell', (t) =>
    withApp(
      t,
      async (page) => {
        await addFiles(page, fileOf('broken.sgf', '(;SZ[9];B[zz])'));
        await shows(page.getByRole('alert'), 'not a point of the 9x9 board');
        await expectInView(page, page.getByRole('alert'));
        // In Shift-JIS this name ends in the byte of a backslash.
        await addFiles(
          page,
          fileOf(
            'old.sgf',
            Buffer.from('(;CA[ISO-8859-1\xff]SZ[5]KM[0.5];B[cc]C[\x95\x5c])', 'latin1'),
          ),
        );
        await page.getByLabel('Text encoding').selectOption('Shift_JIS');
        await button(page, 'Last move').click();
        await shows(page, '表');
      },
      PHONE,
    ));

  it('sums up a player’s mistakes, and drills them over days', (t) =>
    withApp(t, async (page, app) => {
      await link(page, 'Learn').click();
      await shows(page, 'What do you keep getting wrong?');
      await addFiles(
        page,
        fileOf('a.sgf', BLUNDERS),
        fileOf('b.sgf', '(;SZ[9]KM[7]PB[ann]PW[Cy]DT[2024-04-01];B[ee];W[cc])'),
      );
      await shows(page, 'Added 2 games.');
      await link(page, 'Learn').click();
      await shows(page, '2 games of this player are not analysed yet');
      await button(page, 'Analyse').click();
      await shows(page, /2 games · [\d.]+ points lost a move/);
      assert.equal(await pointsOn(page.getByRole('slider', {name: 'Points lost a move'})), 2);
      await shows(card(page, 'By phase'), 'Opening');
      await shows(card(page, 'By kind of mistake'), 'A slow move');
      const tab = await newTab(page);

      const due = Number(
        /(\d+) drill/.exec(await page.getByText(/drills? from these/).textContent())[1],
      );
      await button(page, 'Practise').click();
      await shows(page, 'Black to play');
      const start = await stones(page);
      await vertex(page, 'J9', 9).click();
      await shows(page, /J9 loses [\d.]+ points/);
      await until(async () => (await stones(page))[1] > start[1]);
      await button(page, 'Show the answer').click();
      await shows(page, 'This drill comes back tomorrow.');
      const [best] = /[A-J]\d/.exec(await page.getByRole('heading', {level: 1}).textContent());
      await shows(tab, new RegExp(`${due - 1} drills? from|next drills are tomorrow`));
      await app.restart(page);
      for (let left = due - 1; left > 0; left--) {
        await button(page, 'Next').click();
        await shows(page, new RegExp(`${left} drills? left`));
        await button(page, 'Show the answer').click();
        await shows(page, 'is best');
      }
      await button(page, 'Next').click();
      await shows(page, 'The next ones are tomorrow.');

      await page.clock.setFixedTime(Date.now() + 86_400_000);
      await page.reload();
      await shows(page, new RegExp(`${due} drills? left`));
      assert.deepEqual(await stones(page), start);
      await vertex(page, best, 9).click();
      await shows(page, `${best} is right`);
      await shows(page, 'This drill comes back in 3 days.');

      // This comes last, as a game that is opened is searched deeper, which can change its drills.
      await card(tab, 'The costliest moments')
        .getByRole('link', {name: /3\. A9|7\. A1/})
        .first()
        .click();
      await shows(tab, /Move [37] of 12/);
    }));
});
