// One board for a game of the library, with a view each to review it, edit it, and ask about life
// and death.
import {useLayoutEffect, useMemo, useState} from 'preact/hooks';
import {ApiError, type Move, messageOf, sentence} from '../api';
import {AnalysisBoard} from '../components/AnalysisBoard';
import {Action, Notice, Segments, Toggle} from '../components/layout';
import {Missing} from '../components/Missing';
import {Stepper, indexAfterKey} from '../components/Stepper';
import {useStored, useWindowEvent} from '../hooks';
import {GameTitle} from '../library/GameTitle';
import {isTyping} from '../manners';
import {link, rewrite} from '../route';
import {describeGame} from '../rules';
import type {Findings} from '../types';
import {EditPanel, type Tool, applyTool, stoneOfTool} from './EditPanel';
import {LifeMarks, LifePanel, type Question, useLife} from './life';
import {MARK_NAMES, RecordMarks} from './RecordMarks';
import {ReviewPanel} from './ReviewPanel';
import type {Tree} from './tree';
import {TreeView} from './TreeView';
import {type Spot, type Study, useStudy} from './useStudy';
import {useWatch} from './useWatch';

type View = 'review' | 'edit' | 'life';

const VIEWS: [View, string][] = [
  ['review', 'Review'],
  ['edit', 'Edit'],
  ['life', 'Life and death'],
];

/** All that the address holds besides the game. */
interface Place extends Spot {
  view?: View;
  question?: Question;
  /** It lapses when the reader moves on. */
  depth?: number;
}

function placeIn(query: URLSearchParams): Place {
  const number = (name: string) =>
    /^\d{1,15}$/.test(query.get(name) ?? '') ? Number(query.get(name)) : undefined;
  const [at = 0, from, stone] = ['at', 'from', 'stone'].map(number);
  const view = VIEWS.find(([name]) => name === query.get('view'))?.[0];
  return {at, via: at, view, question: from === undefined ? undefined : {from, stone}};
}

/** A problem opens at its stones. */
function firstPlace({facts, nodes}: Tree, at: number): Partial<Place> {
  if (!facts.isProblem) return {view: 'review'};
  const start = at || (nodes.find(({changes}) => changes)?.id ?? 0);
  return {view: 'life', at: start, via: start};
}

function useStudyKeys({node, line, goTo, leaveVariation}: Study) {
  useWindowEvent('keydown', (event) => {
    if (isTyping(event)) return;
    const index = indexAfterKey(event, node.depth, line.length - 1);
    if (index !== undefined) goTo(line[index] ?? node);
    if (event.key === 'Escape') leaveVariation();
    const turn = {ArrowUp: -1, ArrowDown: 1}[event.key];
    const fork = line
      .slice(0, node.depth + 1)
      .findLast(({parent}) => parent && parent.children.length > 1);
    const siblings = fork?.parent?.children;
    if (!turn || !siblings) return;
    event.preventDefault();
    goTo(siblings[siblings.indexOf(fork) + turn] ?? node);
  });
}

function Heading({study: {id, tree}}: {study: Study}) {
  const {info, rules, komi, isOpenMatch} = tree.facts;
  return (
    <div class="heading">
      <h1>
        <GameTitle black={{name: info.PB, rank: info.BR}} white={{name: info.PW, rank: info.WR}} />
      </h1>
      <p class="note">
        {[info.RE, info.EV, info.DT, describeGame(tree.facts, rules, komi)]
          .filter(Boolean)
          .join(' · ')}{' '}
        {isOpenMatch && <a href={link('play', {id})}>Go on playing</a>}
      </p>
    </div>
  );
}

function Remarks({
  study: {node, tree},
  view,
  onEdit,
}: {
  study: Study;
  view: View;
  onEdit: () => void;
}) {
  const {notes, info} = tree.facts;
  const text = [node.title, !node.parent && info.GC, view !== 'edit' && node.comment]
    .filter(Boolean)
    .join('\n\n');
  return (
    <>
      {notes.length > 0 && (view === 'edit' || (view === 'review' && !node.parent)) && (
        <div class="callout warning" role="note">
          <span>{notes.join(' ')}</span>
          {view !== 'edit' && <Action onClick={onEdit}>Correct</Action>}
        </div>
      )}
      {node.fault && view !== 'review' && (
        <Notice>This line cannot be played: {node.fault}.</Notice>
      )}
      {text && (
        <p class="card comment" tabIndex={0} dir="auto">
          {text}
        </p>
      )}
    </>
  );
}

interface StudyViewProps {
  id: string;
  tree: Tree;
  view: View;
  place: Place;
  change: (part: Partial<Place>) => void;
  findings?: Findings;
  netFailure?: string;
  refresh: () => Promise<unknown>;
}

function StudyView({id, tree, view, place, change, findings, netFailure, refresh}: StudyViewProps) {
  const study = useStudy(id, tree, place, (spot) => change({back: 0, depth: 0, ...spot}), refresh);
  const {node, line, goTo} = study;
  const position = useMemo(() => tree.positionAt(node), [node]);
  const [layers, setLayers] = useStored('kiai.layers.1', {candidates: true, ownership: false});
  const [tool, setTool] = useState<Tool>('move');
  const life = useLife(study, position, view === 'life', place.question, (question) =>
    change({question}),
  );
  const [pointed, setPointed] = useState<{at: number; move?: Move}>();
  const onPoint = (move?: Move) => setPointed({at: node.id, move});
  const pointedMove = pointed?.at === node.id ? pointed.move : undefined;
  useStudyKeys(study);

  const analysis =
    (view === 'review' && findings?.node === node.id && findings.analysis) || undefined;
  const shownTool = view === 'edit' ? tool : 'move';
  const told = new Map(
    node.marks?.map(({point, kind, text}) => [point, text || (MARK_NAMES[kind] ?? 'marked')]),
  );
  const pickers = {
    review: (point: number) => void study.play([point]),
    edit: (point: number) => applyTool(tool, point, study, position),
    life: life.pick,
  };
  // It grows and shrinks, so it stands below what the reader steers with.
  const record = (
    <>
      {tree.nodes.some(({isMain}) => !isMain) && (
        <section class="card variations" aria-label="Variations">
          <TreeView study={study} findings={findings} />
          {!node.isMain && <Action onClick={study.leaveVariation}>Back to the game</Action>}
        </section>
      )}
      <Remarks study={study} view={view} onEdit={() => change({view: 'edit'})} />
    </>
  );
  return (
    <div class="game study">
      <Heading study={study} />
      <div class="stage">
        <AnalysisBoard
          position={told.has(node.play?.move ?? -1) ? {...position, last: undefined} : position}
          analysis={layers.candidates || pointedMove !== undefined ? analysis : undefined}
          owners={layers.ownership ? analysis?.ownership : undefined}
          pointed={pointedMove}
          told={told}
          ghost={view === 'life' ? life.question && life.mover : stoneOfTool(shownTool, position)}
          onPoint={(move) => onPoint(layers.candidates ? move : undefined)}
          onPick={pickers[view]}
        >
          {view === 'life' && <LifeMarks life={life} position={position} />}
          <RecordMarks
            study={study}
            position={position}
            findings={findings}
            showsNext={view !== 'life'}
          />
        </AnalysisBoard>
      </div>
      <div class="controls">
        <Stepper
          index={node.depth}
          last={line.length - 1}
          label={`Move ${node.moves} of ${line.at(-1)?.moves}`}
          onChange={(index) => goTo(line[index] ?? node)}
        />
        {view === 'review' && (
          <div class="buttons">
            <Toggle
              label="Candidates"
              isOn={layers.candidates}
              onChange={(candidates) => setLayers({...layers, candidates})}
            />
            <Toggle
              label="Ownership"
              isOn={layers.ownership}
              onChange={(ownership) => setLayers({...layers, ownership})}
            />
          </div>
        )}
      </div>
      <div class="side">
        <Segments
          label="View"
          value={view}
          options={VIEWS}
          onChange={(name) => change({view: name})}
        />
        {view === 'review' && netFailure && <Notice>{sentence(netFailure)}</Notice>}
        {view === 'review' && findings && (
          <ReviewPanel
            {...{study, findings, position, onPoint}}
            depth={place.depth ?? 0}
            onDeepen={() => change({depth: (place.depth ?? 0) + 1})}
          >
            {record}
          </ReviewPanel>
        )}
        {view === 'review' && !findings && record}
        {view === 'edit' && (
          <EditPanel study={study} tool={tool} onTool={setTool}>
            {record}
          </EditPanel>
        )}
        {view === 'life' && <LifePanel life={life} study={study} />}
        {view === 'life' && record}
      </div>
    </div>
  );
}

export function StudyPage({query}: {query: URLSearchParams}) {
  const id = query.get('id') ?? '';
  const [place, setPlace] = useState(() => placeIn(query));
  const change = (part: Partial<Place>) => setPlace((old) => ({...old, ...part}));
  const {at, view, question, depth} = place;
  const {tree, error, ...watched} = useWatch(id, at, {
    searches: view === 'review',
    reviews: true,
    depth,
  });
  useLayoutEffect(() => {
    if (tree && !view) change(firstPlace(tree, at));
    if (view) rewrite('game', {id, at: at || undefined, view, ...question});
  }, [!tree, at, view, question]);

  if (error instanceof ApiError && error.status === 400) return <Missing why={messageOf(error)} />;
  return tree && view && <StudyView {...{id, tree, view, place, change}} {...watched} />;
}
