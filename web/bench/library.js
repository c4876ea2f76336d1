// Usage: node web/bench/library.js GAME [COUNT...]. Reviews that game once, fills a library with
// copies of it under other names and dates, and times the pages in Chromium, each from a fresh start
// of kiai. The counts are 1,250 and 5,000 by default.
import console from 'node:console';
import * as fs from 'node:fs';
import {join} from 'node:path';
import {argv} from 'node:process';

import {launchBrowser, link, shows, until} from '../test/browser.js';
import {call, launch, libraryOf, newUser, scratch, serve} from '../test/kiai.js';

const ROUNDS = 3;
const [game, ...counts] = argv.slice(2);
const cleanUps = [];
const context = {after: (cleanUp) => cleanUps.push(cleanUp)};

async function timed(work) {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

async function reviewed() {
  const out = scratch(context);
  const {status, output} = await launch(context, ['review', game, '--out', out]).ended;
  if (status !== 0) throw new Error(output);
  const text = fs.readFileSync(
    join(
      out,
      fs.readdirSync(out).find((name) => name.endsWith('.sgf')),
    ),
    'utf8',
  );
  return text.replace(/\b(PB|PW|DT)\[[^\]]*\]/g, '');
}

/** One player is in every game. */
function fill(folder, text, count) {
  fs.mkdirSync(folder, {recursive: true});
  for (let i = 0; i < count; i++) {
    const [black, white] = i % 2 ? ['Ann', `Rival ${i % 250}`] : [`Rival ${i % 250}`, 'Ann'];
    const day = new Date(Date.UTC(2012, 0, 1 + i)).toISOString().slice(0, 10);
    fs.writeFileSync(
      join(folder, `${i}.sgf`),
      text.replace('(;', `(;PB[${black}]PW[${white}]DT[${day}]`),
    );
  }
}

async function withServer(user, use) {
  const server = await serve(context, ['ui', '--port', '0'], user);
  const result = await use(server);
  server.child.kill('SIGINT');
  await server.ended;
  return result;
}

async function round(browser, user, count) {
  const page = await browser.newPage();
  const all = count.toLocaleString('en');
  const began = performance.now();
  return withServer(user, async ({url}) => {
    await page.goto(`${url}#library`);
    await shows(page, `${all} games`);
    const open = (performance.now() - began) / 1000;
    const search = await timed(async () => {
      await page.getByLabel('Player or event').fill('rival 249');
      await shows(page, `of ${all} games`);
    });
    const report = await timed(async () => {
      await link(page, 'Learn').click();
      await shows(page, `${all} games · `);
    });
    await page.close();
    return {open, search, report};
  });
}

const text = await reviewed();
const browser = await launchBrowser();
console.log('games  first reading  start and open  search  report  (seconds; the slowest of 3)');
for (const count of counts.length > 0 ? counts.map(Number) : [1250, 5000]) {
  const user = newUser(context);
  fill(libraryOf(user), text, count);
  const reading = await withServer(user, (server) =>
    timed(() => until(async () => (await call(server, 'library/list')).unread === 0)),
  );
  const rounds = [];
  while (rounds.length < ROUNDS) rounds.push(await round(browser, user, count));
  const slowest = (name) => Math.max(...rounds.map((times) => times[name])).toFixed(2);
  console.log([count, reading.toFixed(1), ...['open', 'search', 'report'].map(slowest)].join('\t'));
}
await browser.close();
for (const cleanUp of cleanUps.reverse()) await cleanUp();
