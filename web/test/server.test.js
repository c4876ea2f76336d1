// What the server answers and refuses, through its socket.
import assert from 'node:assert/strict';
import {once} from 'node:events';
import * as fs from 'node:fs';
import {request} from 'node:http';
import {join} from 'node:path';
import {buffer} from 'node:stream/consumers';
import {test} from 'node:test';
import {setTimeout as pause} from 'node:timers/promises';
import {URL, URLSearchParams} from 'node:url';

import {
  SAMPLE_CHUNK,
  SAMPLE_NET,
  launch,
  listNets,
  makeRun,
  markAsWriter,
  root,
  sample,
  scratch,
  sql,
  ui,
} from './kiai.js';

/** `path` goes out as it is. Without a `body`, only the headers do. */
async function send({url}, path, {method = 'GET', headers = {}, body} = {}) {
  const {hostname, port} = new URL(url);
  const call = request({hostname, port, path, method, headers, agent: false});
  if (body === undefined) call.flushHeaders();
  else call.end(body);
  const [response] = await once(call, 'response');
  const bytes = await buffer(response);
  call.destroy();
  const json = () => JSON.parse(bytes.toString());
  return {status: response.statusCode, headers: response.headers, bytes, json};
}

const JSON_TYPE = {'Content-Type': 'application/json'};
const post = (app, path, value, headers) =>
  send(app, path, {
    method: 'POST',
    headers: {...JSON_TYPE, ...headers},
    body: JSON.stringify(value),
  });
const upload = (app, path, body) =>
  send(app, path, {method: 'POST', headers: {'Content-Type': 'application/octet-stream'}, body});

// Read from the source, so that no new route escapes these tests.
const ROUTES = fs
  .readdirSync(join(root, 'src/web_api'), {recursive: true})
  .filter((name) => name.endsWith('.cc'))
  .flatMap((name) => [
    ...fs.readFileSync(join(root, 'src/web_api', name), 'utf8').matchAll(/"(GET|POST) (\/[^"]*)"/g),
  ])
  .map(([, method, path]) => ({method, path}));
const RUN_ROUTES = ROUTES.filter(({path}) => /^\/api\/run($|\/)/.test(path));

const GAME = {
  width: 5,
  height: 5,
  komi: 0.5,
  rules: 'chinese',
  steps: [
    {
      color: 1,
      stones: [
        {color: 1, point: 1},
        {color: -1, point: 24},
      ],
    },
    {color: 1, move: 5},
  ],
};
/** Every route that takes JSON accepts this. */
const REQUEST = {
  game: GAME,
  net: 'net:0',
  level: '7',
  handicap: 0,
  move: 12,
  dead: [24],
  black: 'A',
  white: 'B',
  result: '',
};
const TINY_NET = ['--net', 'random:1x16'];

function filesBelow(directory) {
  return fs.readdirSync(directory, {withFileTypes: true}).flatMap((entry) => {
    const path = join(directory, entry.name);
    return entry.isDirectory() ? filesBelow(path) : [[path, fs.readFileSync(path)]];
  });
}

test('listens on loopback alone, and stops when interrupted', async (t) => {
  const app = await ui(t);
  const port = Number(new URL(app.url).port).toString(16).toUpperCase().padStart(4, '0');
  const LISTENING = '0A';
  const addresses = ['/proc/net/tcp', '/proc/net/tcp6']
    .filter(fs.existsSync)
    .flatMap((table) => fs.readFileSync(table, 'utf8').split('\n'))
    .map((line) => line.trim().split(/\s+/))
    .filter(([, local, , state]) => state === LISTENING && local.endsWith(`:${port}`))
    .map(([, local]) => local);
  assert.deepEqual(addresses, [`0100007F:${port}`]);
  app.child.kill('SIGINT');
  assert.equal((await app.ended).status, 0);
});

test('a wrong call says what is wrong', async (t) => {
  const {port} = new URL((await ui(t)).url);
  const missing = join(scratch(t), 'missing');
  for (const [words, status, message] of [
    [['--port', port], 1, /cannot listen on port \d+.*choose another port/],
    [['--port', '65536'], 2, /1 to 65535/],
    [[missing], 2, /is no directory/],
    [['--net', missing], 1, /missing/],
    [['--public', '127.0.0.1'], 2, /name its directory/],
  ]) {
    const exit = await launch(t, ['ui', ...words]).ended;
    assert.equal(exit.status, status, exit.output);
    assert.match(exit.output, message);
  }
});

test('every route refuses other hosts and origins', async (t) => {
  const app = await ui(t, makeRun(scratch(t)));
  const {host, port} = new URL(app.url);
  const strangers = [
    {Host: `other.example:${port}`},
    {Host: `localhost.other.example:${port}`},
    {Origin: 'http://other.example'},
    {Origin: `http://${host}0`},
    {Origin: 'null'},
  ];
  assert.ok(ROUTES.length >= 20);
  for (const {method, path} of ROUTES) {
    const embedded = path === '/' ? [] : [{'Sec-Fetch-Site': 'cross-site'}];
    for (const headers of [...strangers, ...embedded]) {
      const {status} = await send(app, path, {method, headers});
      assert.equal(status, 403, `${path} with ${JSON.stringify(headers)}`);
    }
  }
  for (const name of [host, `localhost:${port}`]) {
    const reply = await post(app, '/api/play/check', REQUEST, {
      Host: name,
      Origin: `http://${name}`,
    });
    assert.equal(reply.status, 200);
    assert.match(reply.headers['content-security-policy'], /default-src 'self'/);
  }
});

test('an upload is refused from its headers, before any of it is sent', async (t) => {
  const app = await ui(t);
  const limit = (await send(app, '/api/app')).json().maxUploadBytes;
  for (const {method, path} of ROUTES.filter(({method}) => method === 'POST')) {
    for (const [headers, status] of [
      [{'Content-Length': limit + 1}, 413],
      [{'Transfer-Encoding': 'chunked'}, 411],
      [{'Content-Length': 10, 'Content-Encoding': 'gzip'}, 415],
      [{'Content-Length': 10, 'Content-Type': 'text/plain'}, 415],
    ]) {
      assert.equal(
        (await send(app, path, {method, headers: {...JSON_TYPE, ...headers}})).status,
        status,
        path,
      );
    }
  }
  const largest = '(;SZ[5];B[cc])'.padEnd(limit);
  assert.equal((await upload(app, '/api/review?net=net:0&visits=1', largest)).status, 200);
});

test('no route reads outside the directory', async (t) => {
  const base = scratch(t);
  const outside = makeRun(join(base, 'outside'));
  const shown = join(base, 'shown');
  makeRun(join(shown, 'plain'));
  fs.symlinkSync(outside, join(shown, 'link'));
  const linkOut = (run, file) => {
    fs.rmSync(join(shown, run, file), {recursive: true});
    fs.symlinkSync(join(outside, file), join(shown, run, file));
  };
  for (const [run, files] of Object.entries({
    index: ['run.sqlite'],
    files: [SAMPLE_NET, SAMPLE_CHUNK, 'history.csv'],
    folders: ['nets', 'chunks', 'history.csv'],
  })) {
    makeRun(join(shown, run));
    for (const file of files) linkOut(run, file);
  }
  // The index supplies a part of each net's name.
  const doctored = makeRun(join(shown, 'doctored'));
  fs.mkdirSync(join(doctored, 'nets/000001-'));
  fs.copyFileSync(sample('net-v1.safetensors'), join(shown, 'x.safetensors'));
  sql(join(doctored, 'run.sqlite'), "UPDATE nets SET sha256 = '/../../../x'");

  const app = await ui(t, shown);
  const get = (path, run) => send(app, `${path}?${new URLSearchParams({run, number: 1, page: 0})}`);
  const levels = (net) => post(app, '/api/play/levels', {net});
  for (const {path} of RUN_ROUTES) assert.equal((await get(path, 'plain')).status, 200, path);
  assert.equal((await get('/api/run/games', 'plain')).json().recent.length, 2);
  assert.equal((await get('/api/run/openings', 'plain')).json().length, 1);
  assert.equal((await levels('run:1:plain')).status, 200);

  for (const run of ['../outside', outside, 'plain/../../outside', 'link', 'index', 'plain\0']) {
    for (const {path} of RUN_ROUTES)
      assert.equal((await get(path, run)).status, 404, `${path} of ${run}`);
    assert.equal((await levels(`run:1:${run}`)).status, 404);
  }
  for (const run of ['files', 'folders', 'doctored']) {
    assert.equal((await get('/api/run/net', run)).status, 404, run);
    assert.equal((await levels(`run:1:${run}`)).status, 404);
    assert.deepEqual((await get('/api/run/openings', run)).json(), []);
    if (run === 'doctored') continue;
    assert.equal((await get('/api/run', run)).status, 404);
    assert.deepEqual((await get('/api/run/games', run)).json().recent, []);
  }
  assert.equal((await levels(join(outside, SAMPLE_NET))).status, 404);
  for (const path of [
    '/../outside/history.csv',
    '/%2e%2e/outside/history.csv',
    '/plain/history.csv',
  ]) {
    assert.equal((await send(app, path)).status, 404);
  }
});

test('the public dashboard neither searches nor changes the run', async (t) => {
  const run = makeRun(scratch(t));
  const before = filesBelow(run);
  const app = await ui(t, run, '--public', '127.0.0.1');
  assert.equal((await send(app, '/api/app')).json().canSearch, false);
  const headers = {...JSON_TYPE, Host: 'go.example'};
  for (const route of ROUTES) {
    const isOffered = route.method === 'GET' && !route.path.startsWith('/api/review');
    for (const method of ['GET', 'POST', 'PUT', 'DELETE']) {
      const body = method === 'GET' ? undefined : '';
      const reply = await send(app, `${route.path}?number=1&page=0`, {method, headers, body});
      const outcome = reply.status === 200 ? 'answered' : reply.json().error;
      const expected = isOffered && method === 'GET' ? 'answered' : 'there is no such page';
      assert.equal(outcome, expected, `${method} ${route.path}`);
    }
  }
  assert.deepEqual(
    (await send(app, '/api/run/net?number=1')).bytes,
    fs.readFileSync(sample('net-v1.safetensors')),
  );
  assert.deepEqual(filesBelow(run), before);
});

test('only the owner is told why a run cannot be read', async (t) => {
  const run = makeRun(scratch(t));
  fs.writeFileSync(join(run, 'run.sqlite'), 'damaged '.repeat(100));
  const told = async (...words) =>
    (await send(await ui(t, run, ...words), '/api/run')).json().error;
  assert.match(await told(), /run\.sqlite.*restore it/);
  assert.equal(await told('--public', '127.0.0.1'), 'the run cannot be read just now');
});

test('the answers about 10,000 nets are small, and reach each of them', async (t) => {
  const run = makeRun(scratch(t));
  listNets(run, 10_000);
  const app = await ui(t, run);
  for (const path of ['/api/runs', '/api/run', '/api/run/nets?page=0', '/api/run/openings']) {
    const {status, bytes} = await send(app, path);
    assert.equal(status, 200);
    assert.ok(bytes.length < 30_000, `${path} has ${bytes.length} bytes`);
  }
  const {ratings} = (await send(app, '/api/run')).json();
  assert.deepEqual([ratings[0].number, ratings.at(-1).number], [1, 10_000]);
  const {pages, nets} = (await send(app, '/api/run/nets?page=999')).json();
  assert.deepEqual([pages, nets.length, nets.at(-1).number], [1000, 10, 1]);
});

test('a stalled or silent trainer is reported, and a stopped one is not', async (t) => {
  const base = scratch(t);
  const histories = ['stalled', 'silent', 'stopped', 'well'].map((name) =>
    join(makeRun(join(base, name)), 'history.csv'),
  );
  const [stalled, silent, stopped, well] = histories;
  for (const file of [stalled, stopped]) fs.appendFileSync(file, '601.5,3600,2,10,320,900,2,1\n');
  const anHourAgo = Date.now() / 1000 - 3600;
  for (const file of [silent, stopped]) fs.utimesSync(file, anHourAgo, anHourAgo);
  await markAsWriter(t, stalled, silent, well);

  const app = await ui(t, base);
  const notices = async (run) => (await send(app, `/api/run?run=${run}`)).json().notices.join();
  assert.match(await notices('stalled'), /no new games for 10 minutes/);
  assert.match(await notices('silent'), /reported nothing for 6\d minutes/);
  assert.equal(await notices('stopped'), '');
  assert.equal(await notices('well'), '');
});

test('a move that is not allowed says why', async (t) => {
  const app = await ui(t);
  const why = async (game, move) => (await post(app, '/api/play/check', {game, move})).json().error;
  assert.equal(await why(GAME, 1), 'B5 is not allowed: there is a stone there');
  assert.equal(await why(GAME, 0), 'A5 is not allowed: the stone would have no liberties');
  const ko = {
    ...GAME,
    steps: [
      ...GAME.steps,
      ...[
        [-1, 2],
        [-1, 6],
        [-1, 0],
      ].map(([color, move]) => ({color, move})),
    ],
  };
  assert.match(await why(ko, 1), /B5 is not allowed.*\(ko\)/);
});

test('the count follows the stones that are marked dead', async (t) => {
  const app = await ui(t);
  const count = async (dead) => (await post(app, '/api/play/count', {game: GAME, dead})).json();
  assert.deepEqual(await count([24]), {result: 'B+24.5', dead: [24], owners: Array(25).fill(1)});
  assert.equal((await count([1, 5])).result, 'W+25.5');
});

test('any one wrong value in a request is the request’s fault', async (t) => {
  const app = await ui(t, ...TINY_NET);
  const junk = [undefined, null, -2, 0, 1.5, 400, 1e300, 'x', [], [[]], {}];
  function* damaged(value) {
    yield* junk;
    if (typeof value !== 'object') return;
    for (const [key, member] of Object.entries(value)) {
      for (const wrong of damaged(member))
        yield Object.assign(Array.isArray(value) ? [...value] : {...value}, {[key]: wrong});
    }
  }
  const paths = ROUTES.filter(({method, path}) => method === 'POST' && path !== '/api/review').map(
    ({path}) => path,
  );
  for (const path of paths) {
    assert.equal((await post(app, path, REQUEST)).status, 200, path);
    // One route stands for the game's reader, which they share.
    const wrongs = path.endsWith('check')
      ? damaged(REQUEST)
      : [...damaged({...REQUEST, game: 0})]
          .filter((wrong) => wrong?.game === 0)
          .map((wrong) => ({...wrong, game: GAME}));
    for (const wrong of wrongs) {
      if (path === '/api/analyze' && wrong.net === REQUEST.net) continue; // It would only search again.
      const {status, json} = await post(app, path, wrong ?? '');
      assert.ok(
        status === 200 || (status < 500 && json().error),
        `${path}: ${JSON.stringify(wrong)}`,
      );
    }
    for (const body of ['', '{', '['.repeat(100_000)]) {
      assert.equal((await send(app, path, {method: 'POST', headers: JSON_TYPE, body})).status, 400);
    }
  }
});

test('a review reaches its end, is found again, and gives way to a newer one', async (t) => {
  const app = await ui(t, ...TINY_NET);
  const open = async (visits, sgf) =>
    (await upload(app, `/api/review?net=net:0&visits=${visits}`, sgf)).json();
  async function end({id}) {
    for (; ; await pause(20)) {
      const progress = (await send(app, `/api/review/progress?id=${id}&seen=0`)).json();
      if (progress.isDone || progress.failure) return progress;
    }
  }
  const sgf = '(;SZ[19]C[Before];B[dd]C[After];W[pp])';
  const endless = await open(100_000, sgf);
  const quick = await open(2, sgf);
  assert.deepEqual(quick.comments, ['Before', 'After', '']);
  assert.equal((await end(endless)).failure, 'a newer review took its place');
  assert.deepEqual(
    (await end(quick)).turns.map(({analysis}) => analysis.ownership.length),
    [361, 361, 361],
  );
  assert.equal((await open(2, sgf)).id, quick.id);
  assert.match((await open(2, '(;SZ[99])')).error, /99/);
});
