// How the app ends and counts a game.
import assert from 'node:assert/strict';
import {test} from 'node:test';
import {setTimeout as pause} from 'node:timers/promises';

import {call, ui} from './kiai.js';

/** `rows` are set up with `first` to move, and then `moves` alternate. -1 is a pass. */
function gameOf(rules, komi, rows, moves, first = 1) {
  const stones = [...rows.join('')]
    .map((mark, point) => ({color: 'O.X'.indexOf(mark) - 1, point}))
    .filter(({color}) => color);
  const plays = moves.map((move, turn) => ({color: turn % 2 ? -first : first, move}));
  return {
    width: rows[0].length,
    height: rows.length,
    komi,
    rules,
    steps: [{color: first, stones}, ...plays],
  };
}

/** Any position becomes a game against kiai in the way that the first release's games do. */
const adopt = (app, game, human, more) =>
  call(app, 'match/adopt', {
    game,
    terms: {human, level: '7', net: 'net:0'},
    phase: 'playing',
    hopelessTurns: 0,
    ...more,
  });

async function until(ask, holds) {
  for (let tries = 0; tries < 3000; tries++, await pause(20)) {
    const answer = await ask();
    if (holds(answer)) return answer;
  }
  assert.fail(`it never held that ${holds}`);
}

async function countOf(app, game, dead) {
  const id = await adopt(app, game, 1, {phase: 'counting', dead});
  return (
    await until(
      () => call(app, 'match/watch', {id}),
      ({count}) => count,
    )
  ).count;
}

test('a triple ko ends a game with no result', async (t) => {
  const app = await ui(t);
  const round = [16, 20, 26, 15, 21, 25];
  const rows = ['.XO...XO...XO.', 'XO.O.X.XO.XO.O', '.XO...XO...XO.'];
  const id = await adopt(app, gameOf('japanese', 6.5, rows, [...round, ...round.slice(0, -1)]), -1);
  const {phase, result} = await call(app, 'match/act', {id, serial: 0, action: 'play', move: 25});
  assert.deepEqual([phase, result], ['finished', 'Void']);
  assert.equal((await call(app, 'match/act', {id, serial: 1, action: 'undo'})).moves, 11);
});

test('a hint does not count on dead stones, and neither does the count', async (t) => {
  const app = await ui(t);
  // With its dead stone counted alive, Black would lead.
  const rows = [0, 1, 2, 3, 4, 5, 6].map((row) => (row === 3 ? '...XO.X' : '...XO..'));
  for (const rules of ['chinese', 'tromp-taylor']) {
    const game = gameOf(rules, 7.5, rows, [-1], -1);
    assert.equal((await countOf(app, game)).result, 'W+0.5');
    const id = await adopt(app, game, 1);
    const {at} = await call(app, 'match/watch', {id});
    const watch = () => call(app, 'game/watch', {id, at, page: 'a', searches: true});
    const {candidates, winRate} = (await until(watch, ({findings}) => findings.analysis)).findings
      .analysis;
    assert.ok(winRate < 0.5);
    for (const {move, lead} of candidates) assert.ok(move !== -1 || lead < 0);
  }
});

test('the parts of a count add up to its result', async (t) => {
  const app = await ui(t);
  const rows = ['.XO..', '.XO.X', '.XO..', 'XXO..', '.XO..'];
  const parts = async (rules) => {
    const {result, territory, stones, prisoners, komi, bonus} = await countOf(
      app,
      gameOf(rules, 0.5, rows, [-1, -1]),
      [9],
    );
    return {result, territory, more: stones ?? prisoners, komi, bonus};
  };
  assert.deepEqual(await parts('chinese'), {
    result: 'W+5.5',
    territory: [4, 10],
    more: [6, 5],
    komi: 0.5,
    bonus: 0,
  });
  assert.deepEqual(await parts('japanese'), {
    result: 'W+7.5',
    territory: [4, 10],
    more: [0, 1],
    komi: 0.5,
    bonus: 0,
  });
});

test('a pass by White adds nothing to the handicap that was chosen', async (t) => {
  const app = await ui(t);
  const empty = Array(9).fill('.........');
  const even = gameOf('chinese', 0.5, empty, [0, -1, 40]);
  const given = {
    ...gameOf('chinese', 0.5, ['..X...X..', ...empty.slice(1)], [-1, 40], -1),
    handicap: 2,
  };
  for (const [game, handicap] of [
    [even, 0],
    [given, 2],
  ]) {
    const {result, bonus} = await countOf(app, game, []);
    assert.deepEqual([result, bonus], [`B+${80.5 - handicap}`, handicap]);
  }
});
