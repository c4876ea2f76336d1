import type {ComponentChildren} from 'preact';
import {useState} from 'preact/hooks';
import {type Analysis, type Loss, parseMove} from '../analysis';
import {type Move, address, fetchText, messageOf} from '../api';
import {AnalysisBoard} from '../components/AnalysisBoard';
import {CandidateList} from '../components/candidates';
import {ScoreGraph, WinRateGraph} from '../components/GameGraph';
import {Card, Notice, Stone, Toggle, saveText} from '../components/layout';
import {Stepper, indexAfterKey} from '../components/Stepper';
import {colorName, lead, moveName, percent} from '../format';
import {useStored, useWindowEvent} from '../hooks';
import {describeGame} from '../rules';
import {Grade, Mistakes, lossWords} from './Mistakes';
import {inPageWords} from './source';
import {usePlace} from './usePlace';
import {type Findings, type GameRecord, useReview} from './useReview';

type Place = ReturnType<typeof usePlace>;

const MISTAKES_FLAGGED = 5;

const isMistake = (loss?: Loss) =>
  loss !== undefined && loss.grade !== 'best' && loss.grade !== 'good';

function Graphs({
  findings,
  place,
  hasScore,
}: {
  findings: Findings;
  place: Place;
  hasScore: boolean;
}) {
  const {turns, mistakes, isDone, failure} = findings;
  const values = (field: 'winRate' | 'lead') => turns.map((turn) => turn?.analysis?.[field]);
  const known = turns.filter((turn) => turn?.analysis).length;
  const shared = {
    last: place.lastTurn,
    turn: place.turn,
    flagged: mistakes.slice(0, MISTAKES_FLAGGED).map(({number}) => number),
    onSelect: place.goTo,
  };
  const now = turns[place.turn]?.analysis;
  return (
    <section class="card graphs" aria-label="Graphs">
      <h2>
        Black's win rate <span>{now && percent(now.winRate)}</span>
      </h2>
      <WinRateGraph values={values('winRate')} {...shared} />
      {hasScore && (
        <h2>
          Score <span>{now && lead(now.lead)}</span>
        </h2>
      )}
      {hasScore && <ScoreGraph values={values('lead')} {...shared} />}
      {!isDone && !failure && (
        <label class="note progress">
          {known > place.lastTurn
            ? 'Checking the mistakes'
            : `Analysed ${known} of ${place.lastTurn + 1}`}
          <progress value={known} max={place.lastTurn + 1} />
        </label>
      )}
    </section>
  );
}

interface TurnProps {
  record: GameRecord;
  place: Place;
  analysis?: Analysis;
  loss?: Loss;
  onPoint: (move?: Move) => void;
}

function Turn({record, place, analysis, loss, onPoint}: TurnProps) {
  const {position, next, moves, turn, error} = place;
  const isVariation = moves.length > 0;
  const comment = !isVariation && record.comments[turn];
  return (
    <Card
      title={`${colorName(position.toMove)} to play`}
      class="turn"
      tools={
        isVariation ? (
          <button type="button" onClick={() => place.goTo(turn)}>
            Back to the game
          </button>
        ) : (
          next && (
            <span>
              Played <b>{moveName(next.move, record.game)}</b>{' '}
              {loss && <Grade grade={loss.grade} />}{' '}
              {loss && isMistake(loss) && lossWords(loss, record.hasScore)}
            </span>
          )
        )
      }
    >
      {error !== undefined && <Notice>{messageOf(error)}</Notice>}
      <div class="options">
        {analysis ? (
          <CandidateList
            analysis={analysis}
            position={position}
            played={next?.move}
            onPoint={onPoint}
            onPick={place.play}
          />
        ) : (
          <p class="note">Not analysed yet.</p>
        )}
      </div>
      {comment && (
        <p class="comment" tabIndex={0}>
          {comment}
        </p>
      )}
    </Card>
  );
}

interface ReviewViewProps {
  record: GameRecord;
  fileName: string;
  net: string;
  settings: ComponentChildren;
  onRetry: () => void;
  /** More buttons. */
  children: ComponentChildren;
}

export function ReviewView({record, fileName, net, settings, onRetry, children}: ReviewViewProps) {
  const {game, hasScore} = record;
  const findings = useReview(record);
  const place = usePlace(game, net);
  const {turn, position, next, moves, line} = place;
  const [layers, setLayers] = useStored('kiai.layers.1', {candidates: true, ownership: false});
  const [pointed, setPointed] = useState<{at: number; move?: Move}>();
  const [saveError, setSaveError] = useState<unknown>();

  useWindowEvent('keydown', (event) => {
    if (event.target instanceof HTMLSelectElement) return;
    const index = indexAfterKey(event, line.index, line.last);
    if (index !== undefined) line.onChange(index);
    if (event.key === 'Escape') {
      setPointed(undefined);
      place.goTo(turn);
    }
  });
  const save = () =>
    fetchText(address('review/sgf', {id: record.id})).then(
      (json) => saveText(fileName.replace(/(\.\w+)?$/, '-review.sgf'), JSON.parse(json) as string),
      setSaveError,
    );

  const isVariation = moves.length > 0;
  const analysis = isVariation ? place.analysis : findings.turns[turn]?.analysis;
  const loss = next && findings.turns[turn + 1]?.loss;
  const onPoint = (move?: Move) => setPointed({at: line.index, move});
  const pointedMove = pointed?.at === line.index ? pointed.move : undefined;

  return (
    <div class="game review">
      <div class="stage">
        <div class="heading">
          <h1>
            <span>
              <Stone color={1} /> {record.black}
            </span>{' '}
            <span>
              <Stone color={-1} /> {record.white}
            </span>
          </h1>
          <span class="note">
            {[record.result, record.event, record.date].filter(Boolean).join(' · ')}
          </span>
        </div>
        <AnalysisBoard
          position={position}
          analysis={layers.candidates || pointedMove !== undefined ? analysis : undefined}
          owners={layers.ownership ? analysis?.ownership : undefined}
          next={next && {move: next.move, isMistake: isMistake(loss)}}
          numbered={moves}
          pointed={pointedMove}
          canPlay
          onPoint={(move) => onPoint(layers.candidates ? move : undefined)}
          onPick={place.play}
        />
        <div class="controls">
          <Stepper
            {...line}
            label={isVariation ? `Move ${turn} + ${moves.length} of yours` : undefined}
          />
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
        </div>
      </div>
      <div class="side">
        {findings.failure && (
          <Notice>
            {findings.failure}{' '}
            <button type="button" onClick={onRetry}>
              Analyse again
            </button>
          </Notice>
        )}
        {record.notes.length > 0 && (
          <p class="notice" role="note">
            {record.notes.map(inPageWords).join(' ')}
          </p>
        )}
        {record.caveats.length > 0 && (
          <details class="notice">
            <summary>How far to trust this review</summary>
            {record.caveats.join(' ')}
          </details>
        )}
        <Graphs findings={findings} place={place} hasScore={hasScore} />
        <Mistakes
          findings={findings}
          hasScore={hasScore}
          current={next && turn + 1}
          onPick={({number, better}) => {
            // A second click plays out the better line.
            const isAgain = next && turn + 1 === number && pointedMove === undefined;
            setPointed({at: number - 1, move: isAgain ? parseMove(better.move, game) : undefined});
            place.goTo(number - 1);
          }}
        />
        <Turn record={record} place={place} analysis={analysis} loss={loss} onPoint={onPoint} />
        <section class="card about" aria-label="Settings">
          <p class="note">
            {fileName} · {describeGame(game)}
          </p>
          {settings}
          {saveError !== undefined && <Notice>{messageOf(saveError)}</Notice>}
          <div class="buttons">
            {children}
            <button type="button" onClick={() => void save()}>
              Save annotated SGF
            </button>
          </div>
        </section>
      </div>
    </div>
  );
}
