// How the app ends and counts a game.
import assert from 'node:assert/strict';
import {test} from 'node:test';
import {URL} from 'node:url';

import {ui} from './kiai.js';

async function ask({url}, route, request) {
  const reply = await globalThis.fetch(new URL(`api/${route}`, url), {
    method: 'POST',
    headers: {'Content-Type': 'application/json'},
    body: JSON.stringify({net: 'net:0', ...request}),
  });
  assert.equal(reply.status, 200);
  return reply.json();
}

/** `rows` are set up with Black to move, and then `moves` alternate. -1 is a pass. */
function gameOf(rules, komi, rows, moves) {
  const stones = [...rows.join('')]
    .map((mark, point) => ({color: 'O.X'.indexOf(mark) - 1, point}))
    .filter(({color}) => color);
  const plays = moves.map((move, turn) => ({color: turn % 2 ? -1 : 1, move}));
  const steps = [{color: 1, stones}, ...plays];
  return {width: rows[0].length, height: rows.length, komi, rules, steps};
}

test('a triple ko ends a game with no result', async (t) => {
  const app = await ui(t);
  const round = [16, 20, 26, 15, 21, 25];
  const rows = ['.XO...XO...XO.', 'XO.O.X.XO.XO.O', '.XO...XO...XO.'];
  const after = (moves) => gameOf('japanese', 6.5, rows, moves);
  const game = after([...round, ...round.slice(0, -1)]);
  assert.equal((await ask(app, 'play/check', {game, move: 25})).hasNoResult, true);
  assert.equal((await ask(app, 'play/count', {game: after([...round, ...round])})).result, 'Void');
});

test('a hint never promises more for the last pass than the count gives', async (t) => {
  const app = await ui(t);
  // With its dead stone counted alive, Black would lead.
  const rows = [0, 1, 2, 3, 4, 5, 6].map((row) => (row === 3 ? '...XO.X' : '...XO..'));
  for (const rules of ['chinese', 'tromp-taylor']) {
    const game = gameOf(rules, 7.5, rows, [-1]);
    game.steps[0].color = game.steps[1].color = -1;
    assert.equal((await ask(app, 'play/count', {game})).result, 'W+0.5');
    const {candidates, winRate} = await ask(app, 'analyze', {game});
    assert.ok(winRate < 0.5);
    for (const {move, lead} of candidates) assert.ok(move !== -1 || lead === -0.5);
  }
});

test('a pass by White adds nothing to the handicap that was chosen', async (t) => {
  const app = await ui(t);
  const empty = gameOf('chinese', 0.5, Array(9).fill('.........'), []);
  for (const handicap of [0, 2]) {
    const game = await ask(app, 'play/start', {game: {...empty, steps: []}, handicap});
    if (!handicap) game.steps.push({color: 1, move: 0});
    game.steps.push({color: -1, move: -1}, {color: 1, move: 40});
    const sgf = await ask(app, 'play/sgf', {game, black: 'b', white: 'w', result: ''});
    assert.equal(/HA\[(\d+)\]/.exec(sgf)?.[1], handicap ? '2' : undefined);
    assert.equal((await ask(app, 'play/count', {game})).result, `B+${80.5 - handicap}`);
  }
});
