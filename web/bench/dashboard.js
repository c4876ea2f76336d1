// Usage: node web/bench/dashboard.js [SECONDS]
// What an open dashboard of a run with 10,000 nets costs. The page and the trainer take turns at
// being watched and not, so that a machine's drift falls on both alike.
import {log} from 'node:console';
import {readFileSync} from 'node:fs';
import {join} from 'node:path';
import {argv} from 'node:process';
import {setTimeout as pause} from 'node:timers/promises';

import {launchBrowser} from '../test/browser.js';
import {launch, listNets, scratch, serve, sql} from '../test/kiai.js';

const TURN_SECONDS = 10;
const turns = Math.ceil(Number(argv[2] ?? 240) / TURN_SECONDS / 2);
const cleanUps = [];
const context = {after: (cleanUp) => cleanUps.unshift(cleanUp)};
const mean = (values) => values.reduce((sum, value) => sum + value) / values.length;

async function startRun() {
  const run = scratch(context);
  await launch(context, ['train', run, '--no-ui', '--steps', '1', '--rating-games', '1']).ended;
  const trainer = await serve(context, ['train', run, '--ui-port', '0', '--minutes', '600']);
  await pause(5000);
  // Far ahead of the trainer's own numbers. It does not read them until it rates a net.
  const index = join(run, 'run.sqlite');
  sql(
    index,
    "INSERT INTO nets (number, games, rows, steps, seconds, bytes, sha256) VALUES (1e5, 0, 0, 0, 0, 0, '')",
  );
  listNets(run, 10_000);
  return {run, trainer};
}

/** Evaluations a second over one turn. */
async function speedOf(run) {
  const newest = () =>
    readFileSync(join(run, 'history.csv'), 'utf8').trim().split('\n').at(-1).split(',').map(Number);
  const before = newest();
  await pause(1000 * TURN_SECONDS);
  const after = newest();
  return (after[5] - before[5]) / (after[0] - before[0]);
}

async function timed(action) {
  const start = Date.now();
  await action();
  return Date.now() - start;
}

const {run, trainer} = await startRun();
const browser = await launchBrowser();
const page = await browser.newPage();
const chart = page.getByRole('slider', {name: 'Elo'});
const load = await timed(async () => (await page.goto(trainer.url), chart.waitFor()));
await page.evaluate(() => {
  document.slowest = 0;
  const note = (list) =>
    list
      .getEntries()
      .forEach(({duration}) => (document.slowest = Math.max(document.slowest, duration)));
  new PerformanceObserver(note).observe({type: 'event', durationThreshold: 16});
});
for (let i = 0; i < 10; ++i) {
  await chart.press('ArrowLeft');
  await page.getByRole('button', {name: 'Older'}).click();
}
log(
  `First chart after ${load} ms; slowest of 20 inputs ${await page.evaluate(() => document.slowest)} ms`,
);

const speeds = {closed: [], open: []};
for (let turn = 0; turn < turns; ++turn) {
  for (const state of turn % 2 ? ['open', 'closed'] : ['closed', 'open']) {
    await page.goto(state === 'open' ? trainer.url : 'about:blank');
    await pause(2000);
    speeds[state].push(await speedOf(run));
  }
}
const losses = speeds.open.map((speed, turn) => 100 * (1 - speed / speeds.closed[turn]));
const error = Math.sqrt(mean(losses.map((loss) => (loss - mean(losses)) ** 2)) / (turns - 1));
log(
  `Evaluations a second: ${mean(speeds.closed).toFixed(0)} closed, ${mean(speeds.open).toFixed(0)} open`,
);
log(`An open page costs ${mean(losses).toFixed(1)}% ± ${(2 * error).toFixed(1)}%`);

await browser.close();
for (const cleanUp of cleanUps) await cleanUp();
