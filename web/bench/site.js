// Usage: node web/bench/site.js [speed] [graph] [memory[=MOVES]]
// Measures the static site in Chromium, through its pages. `speed` sets it beside the native program
// held to SSE4, in turns. `memory` reviews ten games, each up to that many moves, with as many
// threads as the site ever takes.
import {execFileSync} from 'node:child_process';
import {log} from 'node:console';
import {readFileSync, readdirSync} from 'node:fs';
import {join} from 'node:path';
import {argv} from 'node:process';

import {withSite} from '../site/test/site.js';
import {changedSite} from '../site/test/staticHost.js';
import {
  addFiles,
  button,
  closeBrowser,
  fileOf,
  link,
  pointsOn,
  shows,
  until,
} from '../test/browser.js';
import {program} from '../test/kiai.js';

const GAMES = '/usr/share/goban';
const TURNS = 3;
// Two of the rounds in which the app deepens a search.
const [FIRST_VISITS, LAST_VISITS] = [64, 2048];

const cleanUps = [];
const context = {after: (cleanUp) => cleanUps.unshift(cleanUp)};
const median = (values) => values.sort((a, b) => a - b)[values.length >> 1];

/** The moves of each even game with at least 200. */
const games = readdirSync(GAMES)
  .filter((name) => /\.(mgt|sgf)$/.test(name))
  .map((name) => readFileSync(join(GAMES, name), 'latin1'))
  .filter((text) => !/AB\[|\)\s*\(/.test(text))
  .map((text) => text.replace(/\s/g, '').match(/;[BW]\[[a-s]{2}\]/g) ?? [])
  .filter((moves) => moves.length >= 200);

const open = (page, body) => addFiles(page, fileOf('game.sgf', `(;SZ[19]KM[6.5]${body})`));

// As set-up stones the position has no move before it, which the app would search too.
async function siteSpeed(page, moves) {
  const stones = (color) =>
    moves.flatMap((move) => (move[1] === color ? move.slice(2) : [])).join('');
  await open(page, `AB${stones('B')}AW${stones('W')}`);
  await button(page, 'Review').click();
  const reached = async (least) => {
    const read = async () => {
      const text = (await page.locator('.depth').textContent()).replaceAll(',', '');
      return 2 ** Math.round(Math.log2(parseFloat(text) * (/^[\d.]+k/.test(text) ? 1000 : 1)));
    };
    await until(async () => (await read()) >= least);
    return [await read(), performance.now()];
  };
  const [first, last] = [await reached(FIRST_VISITS), await reached(LAST_VISITS)];
  return (1000 * (last[0] - first[0])) / (last[1] - first[1]);
}

function nativeSpeed() {
  const words = `bench search --backend cpu --net builtin --size 19 --instructions sse4
                 --visits ${LAST_VISITS} --seconds 10 --json`;
  return JSON.parse(execFileSync(program, words.split(/\s+/))).visits_per_second;
}

async function speed() {
  const ratios = [];
  for (const moves of games.slice(0, TURNS)) {
    let site;
    await withSite(context, async (page) => (site = await siteSpeed(page, moves.slice(0, 16))));
    const native = nativeSpeed();
    log(`Visits a second: ${site.toFixed(0)} on the site, ${native.toFixed(0)} natively`);
    ratios.push(site / native);
  }
  log(`The median ratio is ${median(ratios).toFixed(2)}`);
}

const graph = () =>
  withSite(context, async (page) => {
    const start = performance.now();
    const report = (what) =>
      log(`${what} after ${((performance.now() - start) / 1000).toFixed(1)} s`);
    await open(page, games[0].slice(0, 200).join(''));
    await until(async () => (await pointsOn(page.getByRole('slider', {name: 'Score'}))) === 201);
    report('The graph of 200 moves is full');
    await shows(page, 'Checking the mistakes');
    report('Every position is searched');
  });

// The process that holds the tab and its workers. Its peak counts what it shares with the others.
async function tabMegabytes(page) {
  const browser = await page.context().browser().newBrowserCDPSession();
  const peaks = (await browser.send('SystemInfo.getProcessInfo')).processInfo
    .filter(({type}) => type === 'renderer')
    .map(({id}) => /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${id}/status`, 'utf8'))[1]);
  return (Math.max(...peaks) * 1024) / 1e6;
}

const memory = (length = 200) =>
  withSite(
    context,
    async (page) => {
      await link(page, 'Nets').click();
      await shows(page, '8 threads');
      for (const [index, moves] of games.slice(0, 10).entries()) {
        await open(page, moves.slice(0, length).join(''));
        await page.getByRole('progressbar').waitFor();
        await page.getByRole('progressbar').waitFor({state: 'detached', timeout: 0});
        log(`Review ${index + 1}: the tab's peak is ${(await tabMegabytes(page)).toFixed(0)} MB`);
      }
    },
    {folder: changedSite(context, {'navigator.hardwareConcurrency': '8'})},
  );

try {
  for (const word of argv.length > 2 ? argv.slice(2) : ['speed', 'graph', 'memory']) {
    const [name, value] = word.split('=');
    await {speed, graph, memory}[name](value && Number(value));
  }
} finally {
  await closeBrowser();
  for (const cleanUp of cleanUps) await cleanUp();
}
