// The tools that change a game.
import type {ComponentChildren} from 'preact';
import {type Color, PASS} from '../api';
import {EncodingField, RulesField} from '../components/fields';
import {Action, Card, Field, Stone} from '../components/layout';
import {announce, complain, offerUndo} from '../components/toasts';
import {colorName} from '../format';
import {type Position, opponent, stoneAt} from '../game';
import {go} from '../route';
import {call} from '../transport';
import type {TreeJson} from '../types';
import {MARK_NAMES, SHAPES} from './RecordMarks';
import {useDraft} from './useDraft';
import type {Study} from './useStudy';

/** A mark's tool has the name that SGF gives the mark. */
export type Tool = 'move' | 'black' | 'white' | 'letter' | 'number' | 'TR' | 'SQ' | 'CR' | 'MA';

export const stoneOfTool = (tool: Tool, {toMove}: Position): Color | undefined =>
  tool === 'move' ? toMove : tool === 'black' ? 1 : tool === 'white' ? -1 : undefined;

function nextLabel(tool: Tool, {node}: Study): string {
  const used = new Set(node.marks?.map(({text}) => text));
  const label = (index: number) =>
    tool === 'number'
      ? String(index + 1)
      : String.fromCharCode(65 + (index % 26)).repeat(1 + index / 26);
  let index = 0;
  while (used.has(label(index))) index++;
  return label(index);
}

/** A tool takes away what it would have put on a point that has it already. */
export function applyTool(tool: Tool, point: number, study: Study, position: Position) {
  if (tool === 'move') return void study.edit('play', {line: [point]});
  const color = stoneOfTool(tool, position);
  if (color)
    return void study.edit('stone', {point, color: stoneAt(position, point) === color ? 0 : color});
  const isLabel = tool === 'letter' || tool === 'number';
  void study.edit('mark', {
    point,
    kind: isLabel ? 'LB' : tool,
    text: isLabel ? nextLabel(tool, study) : '',
  });
}

function Tools({tool, onChange}: {tool: Tool; onChange: (tool: Tool) => void}) {
  const shape = (kind: string) => (
    <svg viewBox="-.4 -.4 .8 .8" aria-hidden="true">
      <path d={SHAPES[kind]} />
    </svg>
  );
  const tools = [
    ['move', 'Play moves', 'Move'],
    ['black', 'Set up black stones', <Stone key={1} color={1} />],
    ['white', 'Set up white stones', <Stone key={-1} color={-1} />],
    ...Object.entries(MARK_NAMES).map(([kind, name]) => [kind as Tool, name, shape(kind)] as const),
    ['letter', 'Letter', 'A'],
    ['number', 'Number', '1'],
  ] as const;
  return (
    <div class="segments tools" role="group" aria-label="Tool">
      {tools.map(([id, name, face]) => (
        <button
          key={id}
          type="button"
          aria-label={name}
          title={name}
          aria-pressed={id === tool}
          onClick={() => onChange(id)}
        >
          {face}
        </button>
      ))}
    </div>
  );
}

/** It needs the node's id as its key. */
function CommentBox({study: {id, node, refresh}}: {study: Study}) {
  const save = (text: string, was: string) =>
    call('edit/comment', {id, at: node.id, text, was}).then(refresh);
  return (
    <Field label="Comment">
      <textarea rows={3} {...useDraft(node.comment ?? '', save)} />
    </Field>
  );
}

interface FactProps {
  label: string;
  value: string;
  type?: 'text' | 'number';
  onSave: (text: string) => Promise<unknown>;
}

function Fact({label, value, type = 'text', onSave}: FactProps) {
  return (
    <Field label={label}>
      <input type={type} step={0.5} {...useDraft(value, onSave, true)} />
    </Field>
  );
}

function Facts({study: {id, tree, refresh}}: {study: Study}) {
  const save = (facts: object) => call('edit/info', {id, at: 0, ...facts}).then(refresh);
  const {info, komi, rules, encoding} = tree.facts;
  const fact = (name: keyof TreeJson['info'], label: string) => (
    <Fact label={label} value={info[name]} onSave={(text) => save({[name]: text})} />
  );
  async function decode(chosen: string) {
    const now = await call<string>('edit/encoding', {id, encoding: chosen});
    if (now === id) return;
    const content =
      'In that encoding more than the text differs, so this is a new game. The other one is still in the library, with your edits.';
    announce({content, outlastsPage: true});
    go('game', {id: now, view: 'edit'});
  }
  return (
    <Card title="About the game" class="stack">
      <div class="pair wide-first">
        {fact('PB', 'Black')}
        {fact('BR', "Black's rank")}
      </div>
      <div class="pair wide-first">
        {fact('PW', 'White')}
        {fact('WR', "White's rank")}
      </div>
      <div class="pair">
        {fact('EV', 'Event')}
        {fact('DT', 'Date')}
        {fact('RE', 'Result')}
      </div>
      <div class="pair wide-first">
        <RulesField value={rules} onChange={(name) => void save({rules: name}).catch(complain)} />
        <Fact
          label="Komi"
          type="number"
          value={String(komi)}
          onSave={async (text) => text && save({komi: Number(text)})}
        />
      </div>
      {encoding !== null && (
        <EncodingField
          value={encoding}
          onChange={(chosen) => void decode(chosen).catch(complain)}
        />
      )}
    </Card>
  );
}

interface EditPanelProps {
  study: Study;
  tool: Tool;
  onTool: (tool: Tool) => void;
  /** For below the tools. */
  children: ComponentChildren;
}

export function EditPanel({study, tool, onTool, children}: EditPanelProps) {
  const {node, edit} = study;
  async function cut() {
    const answer = await edit<{cutting: object}>('cut', {});
    if (!answer) return;
    offerUndo('The moves from there on are deleted.', async () => {
      const request = {id: study.id, at: answer.at, cutting: answer.cutting};
      const {at} = await call<{at: number}>('edit/paste', request);
      await study.refresh();
      study.jumpTo(at);
    });
  }
  return (
    <>
      <section class="card stack" aria-label="Edit">
        <Tools tool={tool} onChange={onTool} />
        <div class="buttons">
          <Action onClick={() => void edit('play', {line: [PASS]})}>Pass</Action>
          <Action onClick={() => void edit('mover', {color: opponent(node.toMove)})}>
            Let {colorName(opponent(node.toMove))} play
          </Action>
        </div>
        <div class="buttons">
          <Action isOff={node.isMain} onClick={() => void edit('promote', {})}>
            Make main line
          </Action>
          <Action isOff={!node.parent} onClick={() => void cut()}>
            Delete from here
          </Action>
        </div>
        <CommentBox key={node.id} study={study} />
      </section>
      {children}
      <Facts study={study} />
    </>
  );
}
