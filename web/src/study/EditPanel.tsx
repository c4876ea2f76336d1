// The tools that change a game.
import type {ComponentChildren} from 'preact';
import {useState} from 'preact/hooks';
import {type Color, PASS} from '../api';
import {EncodingField, RulesField} from '../components/fields';
import {Action, Card, Field, Stone} from '../components/layout';
import {complain, offerUndo} from '../components/toasts';
import {colorName} from '../format';
import {type Position, opponent, stoneAt} from '../game';
import {go} from '../route';
import {call} from '../transport';
import type {TreeJson} from '../types';
import {CommentBox} from './CommentBox';
import {MARK_NAMES, SHAPES} from './RecordMarks';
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
  if (tool === 'move') return void study.play([point]);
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

/** It keeps what is being typed while the game's own value comes and goes. */
function Fact({
  label,
  value,
  type = 'text',
  onSave,
}: {
  label: string;
  value: string;
  type?: 'text' | 'number';
  onSave: (text: string) => Promise<unknown>;
}) {
  const [typed, setTyped] = useState<string>();
  return (
    <Field label={label}>
      <input
        type={type}
        step={0.5}
        value={typed ?? value}
        onInput={(event) => setTyped(event.currentTarget.value)}
        onChange={({currentTarget: {value: text}}) =>
          void onSave(text).then(() => setTyped((now) => (now === text ? undefined : now)))
        }
      />
    </Field>
  );
}

function Facts({study: {id, tree, edit}}: {study: Study}) {
  const {info, komi, rules, encoding} = tree.facts;
  const fact = (name: keyof TreeJson['info'], label: string) => (
    <Fact label={label} value={info[name]} onSave={(text) => edit('info', {[name]: text})} />
  );
  const decode = (chosen: string) =>
    call<string>('edit/encoding', {id, encoding: chosen}).then(
      (now) => now !== id && go('game', {id: now, view: 'edit'}),
      complain,
    );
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
        <RulesField value={rules} onChange={(name) => void edit('info', {rules: name})} />
        <Fact
          label="Komi"
          type="number"
          value={String(komi)}
          onSave={async (text) => text && edit('info', {komi: Number(text)})}
        />
      </div>
      {encoding !== null && (
        <EncodingField value={encoding} onChange={(chosen) => void decode(chosen)} />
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
    if (answer)
      offerUndo('The moves from there on are deleted.', () =>
        edit('paste', {cutting: answer.cutting}, answer.at),
      );
  }
  return (
    <>
      <section class="card stack" aria-label="Edit">
        <Tools tool={tool} onChange={onTool} />
        <div class="buttons">
          <Action onClick={() => void study.play([PASS])}>Pass</Action>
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
