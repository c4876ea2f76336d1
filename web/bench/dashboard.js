// Usage: node web/bench/dashboard.js [SECONDS]
// What an open dashboard of a run with 10,000 nets costs. Training's speed varies by more than that
// from one minute to the next, so this counts the processor time that the server and the browser take
// from it.
import {log} from 'node:console';
import {readFileSync} from 'node:fs';
import {availableParallelism} from 'node:os';
import {join} from 'node:path';
import {argv} from 'node:process';
import {setTimeout as pause} from 'node:timers/promises';

import {launchBrowser} from '../test/browser.js';
import {launch, listNets, scratch, sql, ui} from '../test/kiai.js';

const seconds = Number(argv[2] ?? 60);
const cleanUps = [];
const context = {after: (cleanUp) => cleanUps.unshift(cleanUp)};

async function startRun() {
  const run = scratch(context);
  await launch(context, ['train', run, '--no-ui', '--steps', '1', '--rating-games', '1']).ended;
  launch(context, ['train', run, '--no-ui', '--minutes', '600']);
  await pause(5000);
  // Far ahead of the trainer's own numbers. It does not read them until it rates a net.
  const index = join(run, 'run.sqlite');
  sql(
    index,
    "INSERT INTO nets (number, games, rows, steps, seconds, bytes, sha256) VALUES (1e5, 0, 0, 0, 0, 0, '')",
  );
  listNets(run, 10_000);
  return ui(context, run);
}

/** So far: the server's, and that of all the browser's processes. */
async function cpuSeconds(server, session) {
  const fields = readFileSync(`/proc/${server.child.pid}/stat`, 'utf8').split(') ')[1].split(' ');
  const {processInfo} = await session.send('SystemInfo.getProcessInfo');
  return [
    (Number(fields[11]) + Number(fields[12])) / 100,
    processInfo.reduce((sum, {cpuTime}) => sum + cpuTime, 0),
  ];
}

async function timed(action) {
  const start = Date.now();
  await action();
  return Date.now() - start;
}

const server = await startRun();
const browser = await launchBrowser();
const page = await browser.newPage();
const chart = page.getByRole('slider', {name: 'Elo'});
const load = await timed(async () => (await page.goto(server.url), chart.waitFor()));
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

await pause(40_000); // Until the page counts as left alone.
const session = await browser.newBrowserCDPSession();
const before = await cpuSeconds(server, session);
await pause(1000 * seconds);
const after = await cpuSeconds(server, session);
const share = (i) => ((100 * (after[i] - before[i])) / seconds / availableParallelism()).toFixed(2);
log(
  `Of ${availableParallelism()} cores, the server takes ${share(0)}% and the browser ${share(1)}%`,
);

await browser.close();
for (const cleanUp of cleanUps) await cleanUp();
