// A game and a review on the static site in Firefox and in WebKit, and the same library offline.
import assert from 'node:assert/strict';
import {writeFileSync} from 'node:fs';
import {availableParallelism} from 'node:os';
import {join} from 'node:path';
import {it} from 'node:test';

import {until} from '../../test/browser.js';
import {BLUNDERS, scratch} from '../../test/kiai.js';
import {hostSite} from './staticHost.js';
import {BROWSERS, drive} from './webdriver.js';

function pageOf(command) {
  const run = (script) => command('execute/sync', {script, args: []});
  // The first visit reloads itself, which fails a command that is under way.
  const eventually = (attempt) => until(() => attempt().catch(() => false));
  const text = () => run('return document.body.innerText');
  const act = (path, action, body) =>
    eventually(async () => {
      const [element] = Object.values(await command('element', {using: 'xpath', value: path}));
      await command(`element/${element}/${action}`, body);
      return true;
    });
  const click = (path) => act(path, 'click', {});
  return {
    text,
    click,
    shows: (pattern) =>
      eventually(async () => pattern.test(await text())).catch(async () =>
        assert.fail(`${pattern} never showed, but: ${await text().catch(String)}`),
      ),
    press: (name) => click(`//*[self::button or self::a][.="${name}"][not(@aria-disabled="true")]`),
    upload: (label, file) => act(`//input[@aria-label="${label}"]`, 'value', {text: file}),
  };
}

async function playToTheScore(page) {
  await page.press('Start');
  await page.shows(/Your move/);
  await page.click('//*[@data-x="4"][@data-y="4"]');
  for (let moves = 2; ; moves += 2) {
    await page.shows(new RegExp(`Move ${moves}: kiai|Pick a group`));
    if (/Pick a group/.test(await page.text())) break;
    await page.press('Pass');
  }
  await page.press('Accept the score');
  await page.shows(/wins by [\d.]+ points\s+The game is over/);
}

for (const [name, browser] of Object.entries(BROWSERS)) {
  it(`plays, reviews and goes on offline in ${name}`, async (t) => {
    const host = await hostSite(t);
    const {version, command} = await drive(t, browser);
    const page = pageOf(command);
    await command('url', {url: host.url});
    await playToTheScore(page);

    const file = join(scratch(t), 'game.sgf');
    writeFileSync(file, BLUNDERS);
    await page.press('Library');
    await page.upload('Choose files', file);
    await page.shows(/3\. A9 blunder/i);

    host.stop();
    await command('url', {url: `${host.url}index.html#library`});
    await page.shows(/2 games/);
    await page.press('Nets');
    await page.shows(/searches with \d/);
    const threads = Number(/searches with (\d+)/.exec(await page.text())[1]);
    t.diagnostic(`Version ${version}, threads: ${threads}`);
    if (browser.hasThreads) assert.ok(threads >= Math.min(availableParallelism(), 2));
  });
}
