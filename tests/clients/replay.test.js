// Sends what each client sends, and reads the replies by that client's rules.
import assert from 'node:assert/strict';
import {test} from 'node:test';

import {asKataGo, asKiai, asLeelaZero, Engine, vertex} from './engine.js';

const integer = /^\d+$/;
const isNumber = (word) => word !== '' && Number.isFinite(Number(word));

// Lizzie: key-value pairs between single spaces, and then everything is the variation.
function lizzieEntries(line) {
  return line.slice('info '.length).split(' info ').map((entry) => {
    const words = entry.split(' ');
    const end = words.indexOf('pv');
    const fields = {pv: words.slice(end + 1)};
    for (let i = 0; i < end; i += 2) fields[words[i]] = words[i + 1];
    return fields;
  });
}

// Lizzie numbers its commands and reads stderr with stdout.
class Lizzie {
  constructor(context, args) {
    this.engine = new Engine(context, args, {mergeStderr: true});
    this.id = 0;
  }

  // Returns the text of the reply's first line.
  async ask(command) {
    this.engine.send(`${++this.id} ${command}`);
    const line = await this.engine.out.until(/^[=?]/);
    assert.match(line, new RegExp(`^=${this.id}( |$)`));
    return line.split(' ').slice(1).join(' ');
  }

  async analyze(command) {
    await this.ask(command);
    return this.engine.out.until(/^info /);
  }
}

test('Lizzie with Leela Zero', async (context) => {
  const lizzie = new Lizzie(context, asLeelaZero);
  assert.equal(await lizzie.ask('name'), 'Leela Zero');
  assert.ok(Number((await lizzie.ask('version')).split('.')[1]) >= 15);
  for (const command of ['boardsize 9', 'komi 7.5', 'play B E5']) await lizzie.ask(command);

  const [best] = lizzieEntries(await lizzie.analyze('lz-analyze 2'));
  for (const key of ['visits', 'winrate', 'prior', 'lcb']) assert.match(best[key], integer);
  assert.equal(best.order, '0');
  for (const move of best.pv) assert.match(move, vertex);

  const allowed = await lizzie.analyze('lz-analyze 2 allow w A1,B2 1');
  for (const {move} of lizzieEntries(allowed)) assert.match(move, /^(A1|B2)$/);
  const avoiding = await lizzie.analyze(`lz-analyze 2 avoid w ${best.move} 30`);
  for (const {move} of lizzieEntries(avoiding)) assert.notEqual(move, best.move);

  for (const command of ['name', 'undo', 'clear_board', 'fixed_handicap 2', 'time_settings 0 5 1']) {
    await lizzie.ask(command);
  }
  lizzie.engine.send('99 genmove W');
  assert.match(
    await lizzie.engine.out.until(/ -> /),
    /^ *\w+ -> +\d+ \(V: +\d+\.\d\d%\) \(LCB: +\d+\.\d\d%\) \(N: +\d+\.\d\d%\) PV:( \w+)+$/,
  );
  await lizzie.engine.out.until(/^\d+ visits, \d+ nodes, \d+ playouts, \d+ n\/s$/);
  assert.match(await lizzie.engine.out.next(), /^=99 [A-J]\d$/);
});

test('Lizzie with KataGo', async (context) => {
  const lizzie = new Lizzie(context, asKataGo);
  assert.match(await lizzie.ask('name'), /^KataGo/);
  assert.match(await lizzie.ask('version'), /^1\.\d+\.\d+\+\S+$/);
  for (const command of ['boardsize 9 7', 'komi 6.5']) await lizzie.ask(command);

  const line = await lizzie.analyze('kata-analyze 2 ownership true');
  const [moves, ownership] = line.split(' ownership ');
  for (const entry of lizzieEntries(moves)) {
    assert.ok(entry.winrate >= 0 && entry.winrate <= 1 && isNumber(entry.scoreMean), line);
    for (const move of entry.pv) assert.match(move, vertex);
  }
  assert.equal(ownership.split(' ').filter((word) => Math.abs(word) <= 1).length, 9 * 7);
});

test('LizzieYzy', async (context) => {
  const engine = new Engine(context, asKataGo);
  assert.match(await engine.ask('name', 'version', 'list_commands'), /^protocol_version\n/);
  await engine.ask('komi 7.5', 'rectangular_boardsize 7 5', 'kata-set-rules New Zealand');
  assert.equal(JSON.parse(await engine.ask('kata-get-rules')).ko, 'SITUATIONAL');
  await engine.ask('kata-set-rules {"ko":"SIMPLE", "scoring":"TERRITORY", "tax":"SEKI"}');
  assert.equal(JSON.parse(await engine.ask('kata-get-rules')).scoring, 'TERRITORY');

  for (const [key, value] of [
    ['analysisWideRootNoise', 0.1],
    ['playoutDoublingAdvantage', -1.5],
    ['rootPolicyTemperature', 1.5],
    ['numSearchThreads', 2],
    ['maxPlayouts', 2 ** 50],
    ['maxVisits', 10],
  ]) {
    const reply = await engine.ask(`kata-set-param ${key} ${value}`, `kata-get-param ${key}`);
    assert.equal(Number(reply), value);
  }

  engine.send('kata-analyze W 2 ownership true pvVisits true movesOwnership true');
  assert.equal(await engine.out.next(), '=');
  assert.match(
    await engine.out.next(),
    /^(info move \w+ .*? pv( \w+)+? pvVisits( \d+)+ movesOwnership( \S+){35} )+ownership( \S+){35}$/,
  );
  engine.send('stop');
  await engine.out.until(/^$/);
  assert.equal(await engine.reply(), '= ');

  await engine.ask('kata-time_settings fischer 60 1', 'time_left b 50 0', 'stop-ponder');
  assert.match(await engine.ask('kata-genmove_analyze b 10'), /^info move .*\nplay \w+$/s);

  const raw = (await engine.ask('kata-raw-nn 3')).split('\n');
  for (const key of ['policy', 'whiteOwnership']) {
    const rows = raw.slice(raw.indexOf(key) + 1, raw.indexOf(key) + 6);
    assert.deepEqual(rows.map((row) => row.trim().split(/ +/).length), [7, 7, 7, 7, 7]);
  }
  await engine.ask('lz-setoption name Visits value 5', 'heatmap');
  await engine.err.until(/^( *\d+){7}$/);
  await engine.err.until(/^pass: \d+$/);
  assert.match(await engine.err.next(), /^winrate: [01]\.\d+$/);
  await engine.quit();
});

test('gtp2ogs, which replays the game before each move', async (context) => {
  const engine = new Engine(context, asKataGo, {lineEnd: '\r\n'});
  assert.match(await engine.ask('list_commands'), /^kata-list_time_settings$/m);
  assert.match(await engine.ask('kata-list_time_settings'), /\bfischer-capped\b/);
  await engine.err.until(/KataGo/);

  const moves = [];
  for (const clock of [
    'kgs-time_settings byoyomi 600 30 5',
    'kata-time_settings fischer-capped 120 30 300 -1',
    'time_settings 600 300 25',
  ]) {
    await engine.ask('boardsize 9', 'clear_board', 'komi 0.5', 'set_free_handicap c3 g7', ...moves);
    const move = await engine.ask(clock, 'time_left black 90 0', 'time_left white 90 0', 'genmove white');
    assert.match(move, vertex);
    assert.match(
      await engine.err.until(/^MALKOVICH:/),
      new RegExp(
        String.raw`:Visits \d+ Winrate \d+\.\d\d% ScoreLead -?\d+\.\d ScoreStdev \d+\.\d PV ${move}`,
      ),
    );
    moves.push(`play white ${move.toLowerCase()}`, 'play black pass');
  }
  assert.match(await engine.ask('showboard', 'final_score'), /^[BW]\+\d+\.5$/);
  await engine.quit();
});

test('GoGui, which interrupts a search that has no end', async (context) => {
  const engine = new Engine(context, ['gtp', '--visits', '1e12', '--size', '9', '--threads', '1']);
  const listed = (await engine.ask('name', 'protocol_version', 'version', 'list_commands')).split('\n');
  for (const line of (await engine.ask('gogui-analyze_commands')).split('\n')) {
    assert.ok(listed.includes(line.match(/^\w+\/[^/]+\/(\S+)/)[1]), line);
  }
  await engine.ask('gogui-interrupt', 'clear_board', 'komi 6.5');
  engine.send('genmove b', '# interrupt');
  assert.match(await engine.reply(), /^= [A-J]\d$/);
  assert.ok(Number(await engine.ask('undo', 'cputime')) > 0);
  await engine.quit();
});

test('kgsGtp, through a disputed count', async (context) => {
  const engine = new Engine(context, asKiai);
  engine.send('boardsize 25');
  assert.match(await engine.reply(), /^\? unacceptable size/);
  await engine.ask('boardsize 7', 'kgs-time_settings byoyomi 60 10 3', 'clear_board', 'komi 7.5');
  assert.equal(JSON.parse(await engine.ask('kgs-rules chinese', 'kata-get-rules')).ko, 'POSITIONAL');

  // Two walls, and a white stone behind Black's.
  for (let row = 1; row <= 7; ++row) await engine.ask(`play b e${row}`, `play w f${row}`);
  await engine.ask('play b c2', 'play b c4', 'play b c6', 'play w a1', 'play b pass', 'play w pass');
  assert.equal(await engine.ask('final_status_list dead'), 'A1');
  for (let turn = 0; (await engine.ask('time_left b 10 3', 'kgs-genmove_cleanup b')) !== 'pass'; ++turn) {
    assert.ok(turn < 49);
    await engine.ask('play w pass');
  }
  assert.doesNotMatch(await engine.ask('list_stones w'), /A1/);
  assert.equal(await engine.ask('final_status_list dead'), '');
  assert.match(await engine.ask('kgs-chat game guest winrate'), /^Visits .*$/);
  await engine.ask('kgs-game_over');
  await engine.quit();
});
