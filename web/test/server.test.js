// What the server answers and refuses, through its socket.
import assert from 'node:assert/strict';
import {once} from 'node:events';
import * as fs from 'node:fs';
import {request} from 'node:http';
import {join} from 'node:path';
import {buffer} from 'node:stream/consumers';
import {test} from 'node:test';
import {URL, URLSearchParams} from 'node:url';

import {
  SAMPLE_CHUNK,
  SAMPLE_NET,
  call,
  launch,
  libraryOf,
  listNets,
  makeRun,
  markAsWriter,
  root,
  sample,
  scratch,
  serve,
  sql,
  tokenHeader,
  ui,
} from './kiai.js';

/** `path` goes out as it is. Without a `body`, only the headers do. */
async function send(app, path, {method = 'GET', headers = {}, body} = {}) {
  const {hostname, port} = new URL(app.url);
  const sent = request({
    hostname,
    port,
    path,
    method,
    headers: {...tokenHeader(app), ...headers},
    agent: false,
  });
  if (body === undefined) sent.flushHeaders();
  else sent.end(body);
  const [response] = await once(sent, 'response');
  const bytes = await buffer(response);
  sent.destroy();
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

function* matchesIn(folder, pattern) {
  for (const name of fs.readdirSync(join(root, folder), {recursive: true})) {
    if (name.endsWith('.cc'))
      yield* fs.readFileSync(join(root, folder, name), 'utf8').matchAll(pattern);
  }
}

// Read from the source, so that no new route escapes these tests.
const CALLS = [...matchesIn('src/app', /(?:calls\[|\{)"([a-z]+\/[a-z]+)"/g)].map(
  ([, name]) => name,
);
const ROUTES = [
  ...[...matchesIn('src/web_api', /"(GET|POST) (\/[^"]*)(?<!\/api\/)"/g)].map(
    ([, method, path]) => ({method, path}),
  ),
  ...CALLS.map((name) => ({method: 'POST', path: `/api/${name}`})),
];
const RUN_ROUTES = ROUTES.filter(({path}) => /^\/api\/run($|\/)/.test(path));

const SGF = '(;SZ[5]KM[0.5]RU[Chinese]PB[A]PW[B]AB[ba]AW[ee];B[ab];W[dd])';

/** A request that every call accepts, as far as its form goes. It is about a game against kiai. */
async function usualRequest(app) {
  const terms = {
    width: 5,
    height: 5,
    rules: 'chinese',
    komi: 0.5,
    handicap: 0,
    human: 1,
    level: '7',
    clock: 'none',
    net: (await call(app, 'nets/list')).chosen,
  };
  const id = await call(app, 'match/start', terms);
  const place = {
    id,
    ids: [id],
    at: 0,
    from: 0,
    node: 0,
    page: 'a',
    searches: true,
    serial: 0,
    today: 20_000,
    visits: 1,
  };
  const edit = {
    action: 'play',
    move: 3,
    line: [4],
    point: 5,
    stone: 5,
    color: 1,
    kind: 'TR',
    text: 'a',
    was: '',
    cutting: {place: 0, sgf: '(;;B[cc])'},
  };
  const game = {
    ...terms,
    steps: [
      {color: 1, stones: [{color: 1, point: 1}]},
      {color: 1, move: 5},
    ],
  };
  return {
    ...terms,
    ...place,
    ...edit,
    game,
    terms,
    phase: 'playing',
    hopelessTurns: 0,
    dead: [1],
    player: 'You',
  };
}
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
    [[missing], 2, /no file or folder/],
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
  assert.ok(ROUTES.length >= 45);
  for (const {method, path} of ROUTES) {
    const embedded = path === '/' ? [] : [{'Sec-Fetch-Site': 'cross-site'}];
    for (const headers of [...strangers, ...embedded]) {
      const {status} = await send(app, path, {method, headers});
      assert.equal(status, 403, `${path} with ${JSON.stringify(headers)}`);
    }
  }
  for (const name of [host, `localhost:${port}`]) {
    const reply = await post(
      app,
      '/api/library/list',
      {},
      {
        Host: name,
        Origin: `http://${name}`,
      },
    );
    assert.equal(reply.status, 200);
    assert.match(reply.headers['content-security-policy'], /default-src 'self'/);
  }
});

test('without the token, only the pages’ own files are served', async (t) => {
  const [app, other] = [await ui(t, makeRun(scratch(t))), await ui(t)];
  const token = new URL(app.url).searchParams.get('token');
  for (const {method, path} of ROUTES) {
    for (const Authorization of [
      '',
      'Bearer',
      `Bearer ${token.slice(1)}`,
      tokenHeader(other).Authorization,
    ]) {
      const body = method === 'POST' ? '{}' : undefined;
      const reply = await send(app, `${path}?token=`, {
        method,
        headers: {...JSON_TYPE, Authorization},
        body,
      });
      assert.equal(reply.status, path.startsWith('/api/') ? 403 : 200, path);
      assert.ok(!reply.bytes.includes(token));
    }
  }
  assert.equal(
    (await send(app, `/api/run/net?number=1&token=${token}`, {headers: {Authorization: ''}}))
      .status,
    200,
  );
});

test('an upload is refused from its headers, before any of it is sent', async (t) => {
  const app = await ui(t);
  const limit = 8 << 20;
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
  assert.equal((await call(app, 'library/add', {}, largest)).games.length, 1);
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
  const levels = (net) =>
    post(app, '/api/match/offer', {
      net,
      width: 5,
      height: 5,
      rules: 'chinese',
      komi: 0,
      handicap: 0,
    });
  for (const {path} of RUN_ROUTES) assert.equal((await get(path, 'plain')).status, 200, path);
  assert.equal((await get('/api/run/games', 'plain')).json().recent.length, 2);
  assert.equal((await get('/api/run/openings', 'plain')).json().length, 1);
  assert.equal((await levels('run:1:plain')).status, 200);

  for (const run of ['../outside', outside, 'plain/../../outside', 'link', 'index', 'plain\0']) {
    for (const {path} of RUN_ROUTES)
      assert.equal((await get(path, run)).status, 404, `${path} of ${run}`);
    assert.equal((await levels(`run:1:${run}`)).status, 400);
  }
  for (const run of ['files', 'folders', 'doctored']) {
    assert.equal((await get('/api/run/net', run)).status, 404, run);
    assert.equal((await levels(`run:1:${run}`)).status, 400);
    assert.deepEqual((await get('/api/run/openings', run)).json(), []);
    if (run === 'doctored') continue;
    assert.equal((await get('/api/run', run)).status, 404);
    assert.deepEqual((await get('/api/run/games', run)).json().recent, []);
  }
  for (const prefix of ['', 'net:'])
    assert.equal((await levels(prefix + join(outside, SAMPLE_NET))).status, 400);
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
    const isOffered = route.method === 'GET';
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

test('no call reads or writes outside the library', async (t) => {
  const app = await ui(t, ...TINY_NET);
  const request = await usualRequest(app);
  const library = libraryOf(app.user);
  assert.equal(fs.statSync(library).mode & 0o777, 0o700);
  const outside = join(library, '../outside.sgf');
  fs.writeFileSync(outside, SGF.replace('PB[A]', 'PB[secret]'));
  fs.symlinkSync(outside, join(library, 'link.sgf'));
  const strangers = () =>
    filesBelow(app.user.HOME).filter(([path]) => !path.startsWith(`${library}/`));
  const before = strangers();

  const ids = [
    '../outside.sgf',
    outside,
    'link.sgf',
    '../../outside.sgf',
    `./${request.id}`,
    `${request.id}\0.sgf`,
    '',
    '.index.json',
  ];
  for (const name of CALLS) {
    for (const id of ids) {
      const {status, bytes} = await post(app, `/api/${name}`, {...request, id, ids: [id]});
      assert.ok(!bytes.includes('secret'), `${name} of ${id}`);
      if (/^(game|edit|life)\/|remove|restore|export|watch|act|answer/.test(name))
        assert.equal(status, 400, `${name} of ${id}`);
    }
  }
  // A game's names and date make its file's name, and its properties name its original.
  const {games} = await call(
    app,
    'library/add',
    {},
    '(;DT[../..]PB[/../../a]PW[..\\\\b]XKO[../../outside.sgf 0 Big5 guess];B[aa])',
  );
  assert.ok(fs.existsSync(join(library, games[0].id)));
  await assert.rejects(call(app, 'edit/encoding', {id: games[0].id, encoding: 'EUC-KR'}), {
    status: 400,
  });
  assert.deepEqual(strangers(), before);
});

test('any one wrong value in a request is the request’s fault', async (t) => {
  const app = await ui(t, ...TINY_NET);
  const junk = [undefined, null, -2, 1.5, 400, 1e300, 'x', [], [[]], {}];
  function* damaged(value) {
    yield* junk;
    if (typeof value !== 'object') return;
    for (const [key, member] of Object.entries(value)) {
      for (const wrong of damaged(member))
        yield Object.assign(Array.isArray(value) ? [...value] : {...value}, {[key]: wrong});
    }
  }
  const sources = [...matchesIn('src/app', /[^]+/g)].map(String);
  for (const name of CALLS) {
    const path = `/api/${name}`;
    const request = await usualRequest(app);
    // Each call gets the members that the file which answers it may read.
    const file = sources.find((text) => text.includes(`"${name}"`));
    const read = Object.entries(request).filter(([key]) => file.includes(`"${key}"`));
    for (const wrong of damaged(Object.fromEntries(read))) {
      const whole =
        wrong?.constructor === Object && Object.keys(wrong).length > 0
          ? {...request, ...wrong}
          : wrong;
      const {status, json} = await post(app, path, whole ?? '');
      assert.ok(
        status === 200 || (status === 400 && json().error),
        `${path}: ${JSON.stringify(wrong)}`,
      );
    }
    for (const body of ['', '{', '['.repeat(100_000)]) {
      assert.equal((await send(app, path, {method: 'POST', headers: JSON_TYPE, body})).status, 400);
    }
  }
});

test('two programs share a library, and twenty kills lose no edit that was answered', async (t) => {
  const first = await ui(t, ...TINY_NET);
  const {id} = (await call(first, 'library/add', {}, '(;SZ[19];B[dd];W[pp])')).games[0];
  const labelled = [];
  let next = 0;
  async function label(app) {
    const point = next++;
    await call(app, 'edit/mark', {id, at: 0, kind: 'LB', point, text: 'x'});
    labelled.push(point);
  }
  for (let kill = 0; kill < 20; kill++) {
    const second = await serve(t, ['ui', '--port', '0', ...TINY_NET], first.user);
    await call(second, 'game/watch', {id, at: 0, page: 'a', searches: true, reviews: true});
    const edits = [first, second, first, second, second, second, second].map(label);
    await Promise.race(edits.slice(1 + (kill % 6)));
    second.child.kill('SIGKILL');
    await Promise.allSettled(edits);
  }
  const {tree} = await call(first, 'game/watch', {id});
  const marked = new Set(tree.nodes[0].marks.map(({point}) => point));
  assert.ok(labelled.length >= 50);
  assert.deepEqual(
    labelled.filter((point) => !marked.has(point)),
    [],
  );
});
