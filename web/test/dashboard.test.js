// What the dashboard says of runs that end, stop, are hosted or are compared.
import assert from 'node:assert/strict';
import {execFileSync, spawn} from 'node:child_process';
import {once} from 'node:events';
import * as fs from 'node:fs';
import {Socket} from 'node:net';
import {dirname, join} from 'node:path';
import {after, describe, it} from 'node:test';
import {env} from 'node:process';
import {URL} from 'node:url';

import {
  PHONE,
  becomes,
  button,
  card,
  closeBrowser,
  expectNoSidewaysScroll,
  hasBrowser,
  newTab,
  shows,
  until,
  visit,
} from './browser.js';
import {
  MARKUP,
  launch,
  listNets,
  makeRun,
  markAsWriter,
  needsTrainer,
  program,
  sample,
  scratch,
  serve,
  sql,
  tokenHeader,
  training,
  ui,
} from './kiai.js';

const get = async (server, route) =>
  (
    await globalThis.fetch(new URL(`api/${route}`, server.url), {headers: tokenHeader(server)})
  ).json();

async function succeed(t, words) {
  const {status, output} = await launch(t, words).ended;
  assert.equal(status, 0, output);
  return output;
}

/** ann has just sent the last of its 365 games, and a match is under way. */
function makeHostedRun(run) {
  const ledger = join(makeRun(run), 'host/ledger.sqlite');
  fs.mkdirSync(dirname(ledger));
  fs.copyFileSync(sample('ledger-v1.sqlite'), ledger);
  fs.copyFileSync(sample('run-v2.sqlite'), join(run, 'run.sqlite'));
  fs.rmSync(join(run, 'chunks'), {recursive: true});
  sql(ledger, 'UPDATE workers SET seen = ?', [Date.now() / 1000]);
  sql(ledger, "INSERT INTO matches VALUES (1, 5, 0, '', '', 1, 10, 0, 'open')");
  return {run, ledger};
}

/** A run of an experiment's variant, rated up to 500 games a net. */
function makeTrial(experiment, folder, variant, seed, nets) {
  const run = makeRun(join(experiment, 'variants', folder, `seed-${seed}`));
  listNets(run, nets);
  fs.writeFileSync(`${run}.json`, JSON.stringify({format: 'kiai-trial', version: 1, variant}));
}

/** A trainer that serves its pages, and trains only on `finish`: until then its log is a full pipe. */
async function startPaused(t, words) {
  const {url, child, ended, user} = await ui(t);
  child.kill();
  await ended;
  const pipe = join(scratch(t), 'log');
  execFileSync('mkfifo', [pipe]);
  const filler = fs.openSync(pipe, fs.constants.O_RDWR | fs.constants.O_NONBLOCK);
  fs.writeSync(filler, ' '.repeat(1 << 22));
  const log = fs.openSync(pipe, 'w');
  const trainer = spawn(program, [...words, '--ui-port', new URL(url).port], {
    stdio: ['ignore', 'ignore', log],
    env: {...env, ...user, KIAI_UI_TOKEN: new URL(url).searchParams.get('token')},
  });
  fs.closeSync(log);
  const exited = once(trainer, 'close');
  t.after(() => (trainer.kill('SIGKILL'), exited));
  await until(() => get({url}, 'app').catch(() => false));
  const finish = async () => {
    const reader = new Socket({fd: filler, writable: false}).resume();
    const [status] = await exited;
    reader.destroy();
    return status;
  };
  return {url, finish};
}

describe('the dashboard’s routes', () => {
  it('give a hosted run’s speeds as means', async (t) => {
    const {run} = makeHostedRun(scratch(t));
    // Three workers make 7,000 evaluations a second, and upload together every ten seconds.
    const lines = Array.from({length: 900}, (_, second) => {
      const sent = Math.floor(second / 10) * 3 + Math.max((second % 10) - 7, 0);
      return `${second + 2},9000,${sent},${sent},${1000 * sent},${Math.round((70_000 * sent) / 3)},2,1\n`;
    });
    fs.writeFileSync(join(run, 'history.csv'), lines.join(''));
    const {history} = await get(await ui(t, run), 'run');
    assert.ok(history.length > 100);
    for (const {seconds, evaluationRate, sampleRate} of history) {
      assert.ok(Math.abs(evaluationRate / 7000 - 1) < 0.2, `${evaluationRate} at ${seconds}`);
      assert.ok(Math.abs(sampleRate / 300 - 1) < 0.2, `${sampleRate} at ${seconds}`);
    }
  });

  it('keep only the newest pages waiting, and tell them of a stop', needsTrainer, async (t) => {
    const trainer = await serve(t, training(scratch(t), '--minutes 60 --ui-port 0'));
    await becomes(async () => (await get(trainer, 'run')).state, 'training');
    const route = `ending?launch=${(await get(trainer, 'app')).launch}`;
    const pages = Array.from({length: 5}, () => get(trainer, route));
    assert.equal(await Promise.race(pages), null);
    trainer.child.kill('SIGINT');
    const states = (await Promise.all(pages)).map((ending) => ending?.overview.state);
    assert.deepEqual(states.filter(Boolean), Array(4).fill('stopped'));
    assert.equal((await trainer.ended).status, 0);
  });

  it('tell only the owner the command that serves them', async (t) => {
    const run = makeRun(join(scratch(t), 'my run'));
    const app = await ui(t, run);
    const {command} = await get(app, 'app');
    assert.ok(
      command.endsWith(` ui --backend cpu '${run}' --port ${new URL(app.url).port}`),
      command,
    );
    assert.equal((await get(await ui(t, run, '--public', '127.0.0.1'), 'app')).command, null);
  });

  it('agree with `kiai status` on a stopped hosted run and its purge', async (t) => {
    const {run} = makeHostedRun(scratch(t));
    const {host} = JSON.parse(await succeed(t, ['status', run, '--json']));
    assert.deepEqual([host.active_workers, host.contributors[0].is_active], [0, false]);
    await succeed(t, ['purge', run, '--worker', 'ann']);
    const text = await succeed(t, ['status', run]);
    assert.match(text, /^365 games[^]*not being hosted[^]*365 of the run's games came from ann/);
    const overview = await get(await ui(t, run), 'run');
    assert.deepEqual([overview.games, overview.host.purged], [365, 365]);
  });

  it('record a rollback', needsTrainer, async (t) => {
    const run = scratch(t);
    await succeed(t, training(run, '--no-ui --steps 1'));
    fs.mkdirSync(join(run, 'checkpoints'));
    fs.copyFileSync(
      join(run, 'checkpoint.safetensors'),
      join(run, 'checkpoints/000001.safetensors'),
    );
    await succeed(t, ['rollback', run, '1']);
    await succeed(t, training(run, '--no-ui --steps 1'));
    const {events} = await get(await ui(t, run), 'run');
    assert.deepEqual(
      events.map(({kind, number}) => [kind, number]),
      [['rollback', 1]],
    );
  });
});

describe('the dashboard', {skip: !hasBrowser && 'it needs Chromium'}, () => {
  after(closeBrowser);

  it('tells a visitor how to join an open run, and what they have sent', async (t) => {
    const {run, ledger} = makeHostedRun(scratch(t));
    sql(ledger, "INSERT INTO notes VALUES ('join', 'https://go.example/#pin=ab'), ('contact', ?)", [
      MARKUP,
    ]);
    await markAsWriter(t, join(run, 'host/hosting'));
    const {url} = await ui(t, run, '--public', '127.0.0.1');
    await visit(
      url,
      async (page) => {
        const joining = card(page, 'Help this run');
        await shows(joining, 'Go on 3×3');
        await shows(joining, MARKUP);
        await page.getByLabel('Your public name').fill("O'Neil $x");
        await shows(
          joining,
          String.raw`contribute 'https://go.example/#pin=ab' --name 'O'\''Neil $x'`,
        );
        await button(page, 'Windows').click();
        await shows(joining, "--name 'O''Neil $x'");
        await page.getByLabel('Your public name').fill('Ann');
        await shows(joining, 'ann has sent 365 games');
        await expectNoSidewaysScroll(page);
      },
      PHONE,
    );
  });

  it(
    'shows a run’s end in a hidden tab, with the command that reopens it',
    needsTrainer,
    async (t) => {
      const run = scratch(t);
      const trainer = await startPaused(t, training(run, '--steps 10'));
      await visit(trainer.url, async (page) => {
        await page.addInitScript(() =>
          Object.defineProperty(document, 'hidden', {value: true, configurable: true}),
        );
        await page.goto('about:blank');
        await Promise.all([page.waitForRequest(/api\/ending/), page.goto(trainer.url)]);
        assert.equal(await trainer.finish(), 0);

        await shows(page.locator('.status'), 'Finished');
        const newest = JSON.parse(await succeed(t, ['status', run, '--json'])).stored_nets.at(-1);
        const elo = `${Math.abs(newest.elo).toFixed(0)}`;
        await shows(page.locator('.figures'), new RegExp(`${elo}± \\d+, net ${newest.number}`));
        await shows(card(page, 'Nets').getByRole('row').nth(1), `${elo} ± `);
        await shows(card(page, 'First move'), `Net ${newest.number}`);

        const {port} = new URL(trainer.url);
        await shows(page.getByRole('alert'), `${program} ui ${run} --port ${port}`);
        await newTab(page, (await serve(t, ['ui', run, '--port', port])).url);
        await page.evaluate(() => delete document.hidden);
        await page.getByRole('alert').waitFor({state: 'detached'});
        await shows(page.locator('.status'), 'Finished');
      });
    },
  );

  it('starts a game against a run’s net on the run’s terms', needsTrainer, async (t) => {
    const run = scratch(t);
    const output = await succeed(t, training(run, '--no-ui --steps 1 --size 5 --komi 24'));
    assert.match(output, /gtp --size 5x5 --komi 24 /);
    const form = (page) => () =>
      Promise.all(
        ['Width', 'Height', 'Komi', 'Handicap'].map((name) => page.getByLabel(name).inputValue()),
      );
    const ITS_OWN = ['5', '5', '24', '0'];

    await visit((await ui(t, run)).url, async (page) => {
      await page.getByRole('link', {name: 'Play', exact: true}).click();
      await becomes(form(page), ['9', '9', '7.5', '0']);
      await page.getByLabel('Handicap').selectOption('4');
      await page.getByText('More terms').click();
      await page.getByLabel('Net').selectOption({label: 'Newest of this run'});
      await becomes(form(page), ITS_OWN);
      await button(page, '9×9').click();
      await becomes(form(page), ['9', '9', '7.5', '0']);
      await page.getByLabel('Komi').fill('');
      await page.getByLabel('Komi').pressSequentially('-3.5');
      await button(page, 'Start').click();
      await button(page, 'New game').click();
      await becomes(form(page), ['9', '9', '-3.5', '0']);

      await page.getByRole('link', {name: 'Dashboard'}).click();
      await page.getByRole('link', {name: 'Play net 0'}).click();
      await becomes(form(page), ITS_OWN);
      await button(page, 'Start').click();
      await shows(page, '5×5 · Chinese rules · komi 24');
    });
    const named = await ui(t, '--net', join(run, 'latest.safetensors'));
    await visit(named.url, (page) => becomes(form(page), ITS_OWN));
  });

  it('gives each run’s state, and calls nobody active once hosting has stopped', async (t) => {
    const base = scratch(t);
    fs.copyFileSync(
      sample('checkpoint-v2.safetensors'),
      join(makeRun(join(base, 'done')), 'checkpoint.safetensors'),
    );
    makeHostedRun(join(base, 'halted'));
    await markAsWriter(t, join(makeHostedRun(join(base, 'hosted')).run, 'host/hosting'));
    await visit(
      (await ui(t, base)).url,
      async (page) => {
        await becomes(
          () => card(page, 'Runs').locator('.status').allTextContents(),
          ['Finished', 'Stopped', 'Training · 0:50 left'],
        );
        await expectNoSidewaysScroll(page);
        for (const [run, words] of [
          ['hosted', ['Training', 'Active', 'Playing']],
          ['halted', ['Stopped', 'Trusted', 'Unfinished']],
        ]) {
          await page.getByRole('link', {name: run}).click();
          await shows(page.locator('.heading'), words[0]);
          await shows(card(page, 'Contributors').locator('td'), words[1]);
          await shows(card(page, 'Matches'), words[2]);
          assert.equal(await page.getByRole('alert').count(), 0);
          await page.getByRole('link', {name: 'All runs'}).click();
        }
      },
      PHONE,
    );
  });

  it('draws a built-in net that the run has come near, and names it in matches', async (t) => {
    const run = makeRun(scratch(t));
    const index = join(run, 'run.sqlite');
    fs.copyFileSync(sample('run-v3.sqlite'), index);
    sql(index, 'UPDATE reference_nets SET elo = 400, elo_error = 60, lead = -250, lead_error = 25');
    await visit((await ui(t, run)).url, async (page) => {
      const chart = page.getByRole('slider', {name: 'Elo'});
      assert.match(await chart.getAttribute('aria-valuetext'), /builtin:all \+400$/);
      await shows(card(page, 'Strength'), '250 ± 49 Elo below builtin:all.');
      await shows(card(page, 'Matches'), 'vs builtin:all');
    });
  });

  it('shows a purge, with totals that agree', async (t) => {
    const {run, ledger} = makeHostedRun(scratch(t));
    await succeed(t, ['invite', run, 'bob']);
    sql(ledger, "UPDATE uploads SET worker = 'bob' WHERE first_game < 62");
    sql(ledger, "UPDATE workers SET games = iif(name = 'bob', 62, 303)");
    await succeed(t, ['purge', run, '--worker', 'bob']);
    await visit((await ui(t, run)).url, async (page) => {
      await shows(page.locator('.figures'), '365303 kept, 62 purged');
      await shows(page.getByRole('list', {name: 'Events'}), '62 games were purged');
      assert.deepEqual(await card(page, 'Contributors').locator('td').allTextContents(), [
        'ann',
        '303',
        '0',
        'Trusted',
        'bob',
        '0',
        '62',
        'Quarantined',
      ]);
    });
  });

  it('tells thirteen variants apart, and rates none past its end', async (t) => {
    const base = scratch(t);
    const names = ['komi +5', 'komi -5', ...Array.from({length: 11}, (_, i) => `rate ${i}`)];
    names.forEach((name, i) => makeTrial(base, `komi-5-${i + 10}`, name, 1, i === 1 ? 3 : 2));
    makeTrial(base, 'komi-5-11', 'komi -5', 2, 2);
    await visit((await ui(t, base)).url, async (page) => {
      const legend = page.locator('.legend li');
      await becomes(() => legend.allTextContents(), names);
      const looks = await legend
        .locator('.line')
        .evaluateAll((lines) =>
          lines
            .map((line) => globalThis.getComputedStyle(line))
            .map((look) => look.stroke + look.strokeDasharray),
        );
      assert.equal(new Set(looks).size, names.length);
      await page.getByRole('link', {name: 'komi -5, seed 2'}).waitFor();

      const chart = page.getByRole('slider', {name: 'Elo'});
      const readings = () => page.locator('.tooltip > div').allTextContents();
      await chart.press('End');
      await becomes(readings, ['komi -5 +6']);
      await chart.press('ArrowLeft');
      await becomes(
        readings,
        names.map((name) => (name === 'komi -5' ? `${name} +4, +4` : `${name} +4`)),
      );
      await button(page, 'rate 10').click();
      await chart.press('Home');
      await becomes(readings, ['rate 10 +120']);
    });
  });

  it('shows a recent game’s komi and passes, and goes back to the newest', async (t) => {
    const app = await ui(t, makeRun(scratch(t)));
    const [newest, older] = (await get(app, 'run/games')).recent;
    await visit(app.url, async (page) => {
      const games = card(page, 'Recent games');
      const caption = games.locator('.caption');
      await shows(caption, `3×3 · komi ${newest.game.komi}`);
      await games.getByRole('button', {name: `Game ${older.number}`}).click();
      await shows(games, `win rate in game ${older.number}`);
      await shows(caption, /(Black|White) passes/);
      await button(page, 'First move').click();
      await button(page, 'Next move').click();
      await shows(caption, /Black plays [A-C][1-3]/);
      await games.getByLabel('Follow the newest game').check();
      await shows(games, `win rate in game ${newest.number}`);
      await shows(games, `Move ${newest.winRates.length} of`);
    });
  });
});
