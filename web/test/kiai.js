// Runs the real kiai, and makes runs for it to show. `context` is a test's, or anything else with
// an `after`.
import {execFileSync, spawn} from 'node:child_process';
import {once} from 'node:events';
import {copyFileSync, existsSync, mkdirSync, mkdtempSync, rmSync} from 'node:fs';
import {tmpdir} from 'node:os';
import {dirname, join} from 'node:path';
import {env} from 'node:process';
import {URL, fileURLToPath} from 'node:url';

// The tests expect the built-in net, whatever default the developer has chosen.
env.KIAI_DEFAULT_NET = 'builtin';
// Nor may they open the developer's browser.
delete env.DISPLAY;
delete env.WAYLAND_DISPLAY;

export const root = fileURLToPath(new URL('../..', import.meta.url));
export const program = env.KIAI_PROGRAM ?? join(root, 'build/kiai');
export const canTrain = existsSync(join(dirname(program), 'kiai-train'));
export const needsTrainer = {skip: !canTrain && 'it needs kiai-train'};
export const sample = (name) => join(root, 'tests/samples', name);

/** Would run a script, close a tag or an attribute, and add an element, if it were not text. */
export const MARKUP = `"'><img id=planted src=x onerror="document.title='planted'">&amp;`;

export function scratch(context) {
  const directory = mkdtempSync(join(tmpdir(), 'kiai-web-'));
  context.after(() => rmSync(directory, {recursive: true, force: true, maxRetries: 5}));
  return directory;
}

/** A user of its own, with an empty library and no nets. */
export function newUser(context) {
  const home = scratch(context);
  return {HOME: home, XDG_DATA_HOME: join(home, 'data'), XDG_STATE_HOME: join(home, 'state')};
}

export const libraryOf = (user) => join(user.XDG_DATA_HOME, 'kiai/games');

/** `ended` gives the exit status and all that it printed. `user` adds to its environment. */
export function launch(context, words, user = newUser(context)) {
  const child = spawn(program, words, {stdio: ['ignore', 'pipe', 'pipe'], env: {...env, ...user}});
  let output = '';
  let announce;
  const announced = new Promise((resolve) => (announce = resolve));
  for (const stream of [child.stdout, child.stderr]) {
    stream.on('data', (text) => {
      output += text;
      const found = /(http:\S+)\n/.exec(output);
      if (found) announce(found[1]);
    });
  }
  const ended = once(child, 'close').then(([status]) => ({status, output}));
  context.after(() => (child.kill('SIGKILL'), ended));
  return {child, announced, ended};
}

/** Waits for the address that it prints. */
export async function serve(context, words, user = newUser(context)) {
  const {child, announced, ended} = launch(context, words, user);
  const url = await Promise.race([announced, ended.then(() => undefined)]);
  if (!url) throw new Error(`kiai ended early: ${(await ended).output}`);
  return {url, child, ended, user};
}

/** What a page of that server sends with each request. */
export function tokenHeader({url}) {
  const token = new URL(url).searchParams.get('token');
  return token ? {Authorization: `Bearer ${token}`} : {};
}

/** Makes one of the app's calls, as a page does. */
export async function call(server, name, request = {}, file = undefined) {
  const json = JSON.stringify(request);
  const query = file === undefined ? '' : `?arguments=${encodeURIComponent(json)}`;
  const reply = await globalThis.fetch(new URL(`api/${name}${query}`, server.url), {
    method: 'POST',
    headers: {'Content-Type': 'application/json', ...tokenHeader(server)},
    body: file ?? json,
  });
  const answer = await reply.json();
  if (!reply.ok) throw Object.assign(new Error(answer.error), {status: reply.status});
  return answer;
}

export const ui = (context, ...words) =>
  serve(context, ['ui', '--port', '0', '--backend', 'cpu', ...words]);

/** The words that train a tiny run. */
export const training = (directory, settings) => [
  'train',
  directory,
  ...`--backend cpu --size 4 --blocks 1 --channels 16 --batch 32 --round-rows 100 --rating-games 4
      --window-start 200 --threads 1 --seed 1 ${settings}`.split(/\s+/),
];

/** Marks the files as a trainer does, until the test ends. */
export async function markAsWriter(context, ...files) {
  const script = `import fcntl, sys
files = [open(name, 'a') for name in sys.argv[1:]]
for file in files: fcntl.lockf(file, fcntl.LOCK_EX)
print(flush=True)
sys.stdin.read()`;
  const holder = spawn('python3', ['-c', script, ...files]);
  context.after(() => holder.kill());
  await once(holder.stdout, 'data');
}

/** Node 18 has no SQLite. */
export function sql(database, statement, values = []) {
  const script = `import json, sqlite3, sys
with sqlite3.connect(sys.argv[1], timeout=60) as database:
    database.execute(sys.argv[2], json.loads(sys.argv[3]))`;
  execFileSync('python3', ['-c', script, database, statement, JSON.stringify(values)]);
}

export const SAMPLE_NET = 'nets/000001-1b16b1df538b.safetensors';
export const SAMPLE_CHUNK = 'chunks/000000000000.zst';

/** Two 3x3 games, and net 1 at 120 Elo. */
export function makeRun(directory) {
  const files = {
    'run.sqlite': 'run-v2-small.sqlite',
    'history.csv': 'history-v1.csv',
    [SAMPLE_CHUNK]: 'chunk-v2-small.zst',
    [SAMPLE_NET]: 'net-v1.safetensors',
  };
  for (const [name, source] of Object.entries(files)) {
    mkdirSync(dirname(join(directory, name)), {recursive: true});
    copyFileSync(sample(source), join(directory, name));
  }
  return directory;
}

/** Lists rated nets in the index until it has `count`. They have no files. */
export function listNets(directory, count) {
  const index = join(directory, 'run.sqlite');
  sql(
    index,
    `INSERT INTO nets WITH RECURSIVE numbers(n) AS
       (SELECT max(number) + 1 FROM nets UNION ALL SELECT n + 1 FROM numbers
        LIMIT ? - (SELECT count(*) FROM nets))
     SELECT n, 500 * n, 30000 * n, 20 * n, 60.0 * n, 1000, printf('%064d', n),
            4000.0 * n / (n + 2000), 30 + n / 100.0 FROM numbers`,
    [count],
  );
  sql(index, 'UPDATE totals SET nets = (SELECT max(number) + 1 FROM nets)');
}

/** A 9x9 game in which Ann, as Black, plays twice in a corner for nothing. */
export const BLUNDERS = `(;SZ[9]KM[7]RU[Chinese]PB[Ann]PW[Bob]DT[2024-03-09]RE[W+R]
;B[ee];W[eg];B[aa];W[gf];B[ce];W[gd];B[ai];W[ec];B[cc];W[cg];B[db];W[eb])`;
