// Drives the engine with Sabaki's own controller, in the order that Sabaki does.
import assert from 'node:assert/strict';
import {once} from 'node:events';
import {test} from 'node:test';

import gtp from '@sabaki/gtp';

import {asKataGo, asKiai, asLeelaZero, program, vertex} from './engine.js';

const play = (color, point) => ({name: 'play', args: [color, point]});

// What Sabaki keeps of an info line: entries that end in their variation, with win rates in percent.
function variationsOf(line, command) {
  const scale = command.startsWith('kata') ? 100 : 0.01;
  return line.split(/\s*info\s+/).slice(1).map((entry) => {
    const [fields, moves] = entry.split(' pv ');
    const words = fields.split(' ');
    const value = (key) => words[words.indexOf(key) + 1];
    if (scale !== 100) assert.match(value('winrate'), /^\d+$/);
    return {
      move: value('move'),
      visits: Number(value('visits')),
      winrate: Number(value('winrate')) * scale,
      pv: moves.split(' '),
    };
  });
}

function checkVariations(line, command) {
  const variations = variationsOf(line, command);
  assert.ok(variations[0].winrate > 1 && variations[0].winrate <= 100, line);
  for (const {move, visits, pv} of variations) {
    assert.ok(visits > 0, line);
    assert.equal(pv[0], move);
    for (const step of pv) assert.match(step, vertex);
  }
}

async function attach(context, args) {
  const tracker = gtp.ControllerStateTracker.fromController(program, args);
  context.after(() => tracker.controller.process?.kill());
  const replies = await Promise.all(
    ['name', 'version', 'protocol_version', 'list_commands'].map((name) =>
      tracker.controller.sendCommand({name}),
    ),
  );
  const [name, , protocol, listed] = replies.map(({content}) => content);
  assert.equal(protocol, '2');
  const firstListed = (suffix) =>
    [suffix, `kata-${suffix}`, `lz-${suffix}`].find((each) => listed.split('\n').includes(each));
  return {tracker, controller: tracker.controller, name, firstListed};
}

async function stones(controller, color) {
  const {content} = await controller.sendCommand({name: 'list_stones', args: [color]});
  return content.split(' ').sort();
}

for (const [expectedName, args] of [
  ['kiai', asKiai],
  ['KataGo', asKataGo],
  ['Leela Zero', asLeelaZero],
]) {
  test(`Sabaki analyses and plays with ${expectedName}`, async (context) => {
    const {tracker, controller, name, firstListed} = await attach(context, args);
    assert.equal(name, expectedName);
    assert.equal(firstListed('analyze'), 'kata-analyze');
    await tracker.sync({komi: 7, boardsize: [9, 9], history: [play('B', 'E5'), play('W', 'C5')]});

    for (const command of ['kata-analyze', 'lz-analyze']) {
      let report;
      const reply = await controller.sendCommand({name: command, args: ['B', '2']}, ({line}) => {
        if (report || !line.startsWith('info ')) return;
        report = line;
        controller.sendCommand({name: 'protocol_version'});
      });
      assert.equal(reply.error, false);
      checkVariations(report, command);
    }

    const command = firstListed('genmove_analyze');
    const {content} = await tracker.queueCommand({name: command, args: ['B', '50']});
    const [report, played] = content.split('\n').slice(-2);
    checkVariations(report, command);
    const move = played.match(/^play (\S+)$/)[1];
    assert.deepEqual(await stones(controller, 'B'), ['E5', move].sort());

    const stopped = once(controller.process, 'exit');
    await controller.stop();
    assert.deepEqual(await stopped, [0, null]);
  });
}

test('Sabaki syncs odd records, and steps back through them', async (context) => {
  const {tracker, controller} = await attach(context, asKiai);
  const history = [
    {name: 'set_free_handicap', args: ['A2', 'B1']},
    ...['B2', 'C1', 'A3'].map((point) => play('W', point)),
    play('B', 'pass'),
    play('W', 'pass'),
    play('W', 'A1'),
  ];
  await tracker.sync({komi: 7.25, boardsize: [13, 7], history});
  assert.deepEqual(await stones(controller, 'B'), ['']);
  await tracker.sync({history: history.slice(0, -1)});
  assert.deepEqual(await stones(controller, 'B'), ['A2', 'B1']);
  await controller.stop();
});
