// Runs `kiai review` as a user does, and opens its results with other programs' readers.
import assert from 'node:assert/strict';
import {spawnSync} from 'node:child_process';
import {existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync} from 'node:fs';
import {tmpdir} from 'node:os';
import {join} from 'node:path';
import {test} from 'node:test';

import sgf from '@sabaki/sgf';
import {parse} from 'parse5';

import {program} from './engine.js';

const gnugo = '/usr/games/gnugo';
const markup = `</title></style><img src=x onerror="alert('&amp;')"><!--`;

// White's second move, in the corner, throws the game away.
const game = `(;GM[1]SZ[9]KM[7]RU[Chinese]PB[${markup}]PW[${markup}]WR[${markup}]EV[${markup}]
C[Club night];B[ee];W[ge];B[ff]C[a\\]b](;W[aa]C[${markup}];B[gd];W[ce])(;W[gf]C[Mine];B[gg]))`;

function folderWith(context, files) {
  const folder = mkdtempSync(join(tmpdir(), 'kiai-review-'));
  context.after(() => rmSync(folder, {recursive: true}));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  return {
    folder,
    read: (name) => readFileSync(join(folder, name), 'utf8'),
    review: (...args) =>
      spawnSync(program, ['review', '--visits', '8', '--threads', '1', '--seed', '1', ...args], {
        cwd: folder,
        encoding: 'utf8',
      }),
  };
}

const nodesOf = (node) => [node, ...(node.childNodes ?? []).flatMap(nodesOf)];
const textOf = (node) => nodesOf(node).map(({value}) => value ?? '').join('');

// `copy` may have more properties, longer comments and later variations.
function assertKeeps(copy, original) {
  for (const [name, values] of Object.entries(original.data)) {
    if (name === 'C') assert.ok(copy.data.C[0].startsWith(values[0]));
    else assert.deepEqual(copy.data[name], values);
  }
  original.children.forEach((child, index) => assertKeeps(copy.children[index], child));
}

test('the blunder comes first, and Sabaki finds all that the record had', (context) => {
  const {read, review} = folderWith(context, {'a.sgf': game});
  const {status, stdout, stderr} = review('a.sgf');
  assert.equal(status, 0, stderr);
  assert.match(stdout, /6 moves\n {2}Move 4, White A9: blunder/);
  assert.match(stderr, /built-in net is small[^]*kiai net get/);
  assert.equal(read('a.sgf'), game);
  assertKeeps(sgf.parse(read('a.kiai.sgf'))[0], sgf.parse(game)[0]);
});

test('GNU Go plays through the annotated game', {skip: !existsSync(gnugo)}, (context) => {
  const {folder, review} = folderWith(context, {'a.sgf': game});
  review('a.sgf');
  const input = 'loadsgf a.kiai.sgf\nlist_stones white\n';
  const {stdout} = spawnSync(gnugo, ['--mode', 'gtp'], {cwd: folder, input, encoding: 'utf8'});
  assert.equal(stdout, '= black\n\n= A9 C5 G5\n\n');
});

test('markup stays text in the report, which loads nothing', (context) => {
  const {read, review} = folderWith(context, {'a.sgf': game});
  review('a.sgf');
  const nodes = nodesOf(parse(read('a.kiai.html')));
  const first = (tag) => nodes.find(({tagName}) => tagName === tag);
  for (const tag of ['title', 'h1', 'p', 'blockquote']) {
    assert.ok(textOf(first(tag)).includes(markup), tag);
  }
  assert.equal(first('img') ?? first('script') ?? first('link'), undefined);
  assert.doesNotMatch(textOf(first('style')), /url\(|@import/);

  const attributes = nodes.flatMap(({attrs}) => attrs ?? []);
  const valuesOf = (key) => attributes.filter(({name}) => name === key).map(({value}) => value);
  assert.ok(valuesOf('href').includes('#move-4'));
  for (const link of valuesOf('href')) assert.ok(valuesOf('id').includes(link.slice(1)), link);
});

test('the worst mistakes get a second look, and the JSON has every turn', (context) => {
  const {read, review} = folderWith(context, {'a.sgf': game});
  const printed = JSON.parse(review('a.sgf', '--json', '--second-looks', '1', '--komi', '6').stdout);
  const {game: facts, turns, mistakes} = JSON.parse(read(printed.json));
  assert.deepEqual(printed.mistakes, mistakes);
  assert.deepEqual([facts.black, facts.komi, facts.rules], [markup, 6, 'chinese']);
  assert.deepEqual(turns.map(({analysis}) => analysis.visits), [8, 8, 8, 32, 32, 8, 8]);
});

test('a bad file does not stop the rest', (context) => {
  const {folder, review} = folderWith(context, {
    'a.sgf': '(;B[aa]C[cut off',
    'b.gib': '\\HS\n\\HE\n\\GS\nINI 0 1 0 &4\nSTO 0 2 1 3 3\n\\GE\n',
  });
  const {status, stderr} = review('.', 'missing.sgf', '--out', 'out', '--visits', '1');
  assert.equal(status, 1);
  assert.match(stderr, /a\.sgf: line 1: the record is cut off[^]*missing\.sgf[^]*2 of 3 files/);
  assert.deepEqual(readdirSync(join(folder, 'out')).sort(), ['b.kiai.html', 'b.kiai.sgf']);
});

test('every mistake has had its second look, and the candidates agree', (context) => {
  const points = [...'abcdefghi'].flatMap((x) => [`${x}a`, `${x}i`, `${x}d`]);
  const moves = points.map((point, index) => `;${'BW'[index % 2]}[${point}]`).join('');
  const {read, review} = folderWith(context, {'a.sgf': `(;SZ[9]KM[7]${moves})`});
  review('a.sgf', '--json', '--visits', '2');
  const {turns, mistakes} = JSON.parse(read('a.kiai.json'));
  assert.ok(mistakes.length > 6);
  for (const {number, better} of mistakes) {
    assert.equal(turns[number - 1].analysis.candidates[0].lead, better.lead);
  }
  const blamed = turns.map((turn) => turn.last_move).filter((move) => move?.points_lost > 3);
  assert.ok(blamed.length > mistakes.length);
  for (const {number, points_lost: lost} of [...mistakes, ...blamed]) {
    const [before, after] = [turns[number - 1].analysis, turns[number].analysis];
    assert.deepEqual([before.visits, after.visits], [8, 8]);
    assert.ok(Math.abs(Math.abs(before.candidates[0].lead - after.lead) - lost) < 0.02);
  }
});

test('the same command goes on, and prints the same; other settings keep both', (context) => {
  const {folder, review} = folderWith(context, {'a.sgf': game + game, 'b.mgt': game});
  const again = (...args) => review(...readdirSync(folder), ...args).stdout;
  const lines = (text) => text.split('\n').sort();
  const first = again('--json');
  assert.equal(readdirSync(folder).length, 2 + 3 * 3);
  assert.deepEqual(lines(again('--json')), lines(first));
  assert.match(again(), /a\.sgf, game 2 of 2: .*\n {2}Move 4, White A9[^]*Already in a-2\.kiai/);
  assert.equal(readdirSync(folder).length, 2 + 3 * 3);
  assert.match(review('b.mgt', '--visits', '1').stdout, /Wrote b-2\.kiai\.html/);
});

test('notes name their file, and its name cannot steer the terminal', (context) => {
  const {review} = folderWith(context, {'\x1b[2J.sgf': '(;SZ[5];B[aa];W[aa])'});
  const {status, stdout, stderr} = review('.');
  assert.equal(status, 0, stderr);
  assert.match(stderr, /\\x1b\[2J\.sgf: Move 2 is on a stone/);
  assert.match(stderr, /\\x1b\[2J\.sgf: Komi 6.5 is a guess/);
  assert.match(stdout, /Black vs White, 1 moves/);
  assert.ok(!(stdout + stderr).includes('\x1b'));
});

test('--player sums up one player, links each review, and replaces only its own page', (context) => {
  const hers = game.replace(`PB[${markup}]`, 'PB[Bob]').replace('C[Club night]', 'DT[2024-03-09]');
  const files = {'a #1?%.sgf': hers, 'b.sgf': game.replace('W[aa]', 'W[ii]'), 'c.sgf': '(;SZ[9]PB[Cy];B[ee])'};
  const {folder, read, review} = folderWith(context, {...files, 'index.html': 'Mine'});
  for (const word of ['Wrote', 'Already in']) {
    const {status, stdout, stderr} = review('.', '--player', markup.toUpperCase());
    assert.equal(status, 0, stderr);
    assert.ok(stdout.includes(word));
    assert.deepEqual(readdirSync(folder).filter((name) => /^(index|c)/.test(name)), ['c.sgf', 'index-2.html', 'index.html']);
    const nodes = nodesOf(parse(read('index-2.html')));
    assert.equal(nodes.find(({tagName}) => ['img', 'script', 'link'].includes(tagName)), undefined);
    assert.match(textOf(nodes.find(({tagName}) => tagName === 'body')), /2 games · 9 moves[^]*Opening[^]*A slow move[^]*4\. A9/);
    const links = nodes.filter(({tagName}) => tagName === 'a').map(({attrs}) => decodeURIComponent(attrs[0].value.split('#')[0]));
    assert.deepEqual([...new Set(links)].sort(), ['a #1?%.kiai.html', 'b.kiai.html']);
  }
  assert.equal(read('index.html'), 'Mine');
  assert.match(review('.', '--player', 'Dee').stderr, /no game of Dee was reviewed.*Bob, Cy/);
});
