// The analysis of a game and of the position on the board.
import type {ComponentChildren} from 'preact';
import {useState} from 'preact/hooks';
import {type Move, sentence} from '../api';
import {CandidateList} from '../components/candidates';
import {ScoreGraph, WinRateGraph} from '../components/GameGraph';
import {Action, Card, Notice, Segments, Select, Stone, saveFile} from '../components/layout';
import {complain} from '../components/toasts';
import {GradeTag, isMistake, lossWords} from '../components/verdicts';
import {colorName, count, lead, lineName, moveName, percent, whole} from '../format';
import type {Position} from '../game';
import {useStored} from '../hooks';
import {saveGame} from '../library/saving';
import {call} from '../transport';
import type {Findings} from '../types';
import type {Study} from './useStudy';

interface PanelProps {
  study: Study;
  findings: Findings;
}

const MISTAKES_FLAGGED = 5;
const MOST_DEPTH = 4;
const VISITS = [0, 32, 128, 512, 2048, 8192].map((visits): [number, string] => [
  visits,
  visits > 0 ? whole(visits) : 'To suit the device',
]);

function Graph({study: {line, node, goTo}, findings}: PanelProps) {
  const {outlooks, hasScore, isReviewing} = findings;
  const [wanted, setMeasure] = useStored<'lead' | 'winRate'>('kiai.graph.1', 'lead');
  const measure = hasScore ? wanted : 'winRate';
  const last = line.at(-1)?.moves ?? 0;
  const values = Array<number | undefined>(last + 1);
  for (const {id, moves} of line) values[moves] = outlooks[id]?.[measure] ?? values[moves];
  const known = values.filter((value) => value !== undefined).length;
  for (const {id, moves} of line) values[moves] ??= findings.sketch[id]?.[measure];
  const onLine = findings.mistakes
    .slice(0, MISTAKES_FLAGGED)
    .flatMap(({node: id}) => line.find((step) => step.id === id)?.moves ?? []);
  const now = outlooks[node.id];
  const Drawn = measure === 'lead' ? ScoreGraph : WinRateGraph;
  return (
    <section class="card graphs" aria-label="Graph">
      <header>
        <h2 class="outlook">
          {now && hasScore && <span>{lead(now.lead)}</span>}{' '}
          <span class="note">{now ? `Black ${percent(now.winRate)}` : 'Analysing…'}</span>
        </h2>
        {hasScore && (
          <Segments
            label="Graph of"
            value={measure}
            options={[
              ['lead', 'Score'],
              ['winRate', 'Win rate'],
            ]}
            onChange={setMeasure}
          />
        )}
      </header>
      {last > 0 && (
        <Drawn
          values={values}
          last={last}
          turn={node.moves}
          flagged={onLine}
          onSelect={(moves) => goTo(line.find((step) => step.moves >= moves) ?? node)}
        />
      )}
      {isReviewing && (
        <label class="note progress">
          {known > last ? 'Checking the mistakes' : `Analysed ${known} of ${last + 1}`}
          <progress value={known} max={last + 1} />
        </label>
      )}
    </section>
  );
}

function LastMove({study: {node, tree, play}, findings}: PanelProps) {
  const verdict = findings.node === node.id ? findings.verdict : null;
  if (!node.play) return null;
  return (
    <div class="last-move">
      <span>
        <Stone color={node.play.color} />{' '}
        <b>
          {node.moves}. {moveName(node.play.move, tree.facts)}
        </b>{' '}
        {verdict && <GradeTag grade={verdict.grade} />}{' '}
        {verdict && isMistake(verdict.grade) && (
          <span class="note">
            {[`−${lossWords(verdict)}`, verdict.kind].filter(Boolean).join(' · ')}
          </span>
        )}
      </span>
      {verdict && isMistake(verdict.grade) && (
        <Action onClick={() => void play(verdict.better, {at: node.parent?.id})}>
          Better: {lineName(verdict.better.slice(0, 1), tree.facts)}
        </Action>
      )}
    </div>
  );
}

function Mistakes({study: {tree, node, goTo}, findings}: PanelProps) {
  const [side, setSide] = useState(0);
  const mistakes = findings.mistakes.filter(({color}) => side === 0 || color === side);
  return (
    <Card
      title="Worst mistakes"
      tools={
        <Segments
          label="Whose"
          value={side}
          options={[
            [0, 'Both'],
            [1, 'Black'],
            [-1, 'White'],
          ]}
          onChange={setSide}
        />
      }
    >
      <div class="worst">
        {mistakes.length === 0 && (
          <p class="note">{findings.isReviewed ? 'None found.' : 'None so far.'}</p>
        )}
        <ol class="choices mistakes">
          {mistakes.map((mistake) => (
            <li key={mistake.node}>
              <button
                type="button"
                aria-pressed={mistake.node === node.id}
                onClick={() => goTo(tree.find(mistake.node) ?? node)}
              >
                <Stone color={mistake.color} />
                <span class="what">
                  <span>
                    <b>
                      {tree.find(mistake.node)?.moves}. {moveName(mistake.move, tree.facts)}
                    </b>{' '}
                    <GradeTag grade={mistake.grade} />
                  </span>
                  <span class="note line-text">
                    {[
                      `Better: ${lineName(mistake.better.slice(0, 1), tree.facts)}`,
                      mistake.kind,
                      mistake.repeats.length > 0 && `also missed at ${mistake.repeats.join(', ')}`,
                    ]
                      .filter(Boolean)
                      .join(' · ')}
                  </span>
                </span>
                <b>−{lossWords(mistake)}</b>
              </button>
            </li>
          ))}
        </ol>
      </div>
    </Card>
  );
}

function About({study: {id}, findings, analyse}: PanelProps & {analyse: (visits: number) => void}) {
  const [visits, setVisits] = useState(0);
  const saveAnnotated = () =>
    call<string>('game/annotated', {id}).then(
      (sgf) => saveFile(id.replace(/\.sgf$/i, '.kiai.sgf'), sgf),
      complain,
    );
  return (
    <section class="card stack" aria-label="Analysis">
      <details>
        <summary>
          Analysed by <bdi>{findings.net}</bdi>
        </summary>
        <div class="stack">
          {findings.caveats.length > 0 && (
            <p class="note">
              {findings.caveats.filter((caveat) => !caveat.includes('--net')).join(' ')}
            </p>
          )}
          <a href="#nets">Choose another net</a>
          <div class="pair ends">
            <Select label="Visits a move" value={visits} options={VISITS} onChange={setVisits} />
            <Action onClick={() => analyse(visits)}>Analyse the game</Action>
          </div>
        </div>
      </details>
      <div class="buttons">
        <Action onClick={() => saveGame(id)}>Save SGF</Action>
        <Action onClick={() => void saveAnnotated()}>Save annotated SGF</Action>
      </div>
    </section>
  );
}

interface ReviewPanelProps extends PanelProps {
  position: Position;
  depth: number;
  onDeepen: () => void;
  onPoint: (move?: Move) => void;
  /** For below the graph. */
  children: ComponentChildren;
}

export function ReviewPanel({
  study,
  findings,
  position,
  depth,
  onDeepen,
  onPoint,
  children,
}: ReviewPanelProps) {
  const {id, node, line} = study;
  const analysis = findings.node === node.id ? findings.analysis : null;
  const analyse = (visits: number) => void call('game/review', {id, visits}).catch(complain);
  const parts = {study, findings};
  return (
    <>
      {findings.failure && (
        <Notice>
          {sentence(findings.failure)}{' '}
          {!node.fault && <Action onClick={() => analyse(0)}>Try again</Action>}
        </Notice>
      )}
      {findings.otherNet && (
        <div class="callout" role="note">
          <span>
            This game's analysis is by <bdi>{findings.net}</bdi>, and your net is{' '}
            <bdi>{findings.otherNet}</bdi>.
          </span>
          <Action onClick={() => analyse(0)}>Replace it</Action>
        </div>
      )}
      <Graph {...parts} />
      {children}
      <section class="card turn" aria-label="Position">
        <LastMove {...parts} />
        <header>
          <h2>{colorName(node.toMove)} to play</h2>
          {analysis && (
            <span class="note depth">
              {count(analysis.visits)} visits{findings.isDeepening && '…'}{' '}
              {!findings.otherNet && depth < MOST_DEPTH && (
                <Action class="quiet" onClick={onDeepen}>
                  Search deeper
                </Action>
              )}
            </span>
          )}
        </header>
        <div class="options">
          {analysis && (
            <CandidateList
              analysis={analysis}
              position={position}
              played={line[node.depth + 1]?.play?.move}
              onPoint={onPoint}
              onPick={({line: moves}) => void study.play(moves)}
            />
          )}
        </div>
      </section>
      {study.tree.root.children.length > 0 && <Mistakes {...parts} />}
      <About {...parts} analyse={analyse} />
    </>
  );
}
