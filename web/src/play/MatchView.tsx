import {useMemo, useState} from 'preact/hooks';
import {ApiError, type Move, PASS, messageOf} from '../api';
import {AnalysisBoard} from '../components/AnalysisBoard';
import {CandidateList} from '../components/candidates';
import {Action, Card} from '../components/layout';
import {Missing} from '../components/Missing';
import {announce, complain} from '../components/toasts';
import {lossWords, usePlayedOut} from '../components/verdicts';
import {moveName} from '../format';
import {positionOf} from '../game';
import {useRepeated} from '../hooks';
import {saveGame} from '../library/saving';
import {go} from '../route';
import {describeGame} from '../rules';
import {useWatch} from '../study/useWatch';
import {call} from '../transport';
import {type Act, type Match, resultWords} from './match';
import {CountTable, Players, Trouble} from './panels';

const isPlayersTurn = ({phase, position, human}: Match) =>
  phase === 'playing' && position.toMove === human;

function statusOf(match: Match, showsBetter: boolean): [string, string] {
  const {phase, position, count, lesson} = match;
  if (phase === 'finished') return [resultWords(match.result), 'The game is over.'];
  if (phase === 'counting')
    return [
      count ? resultWords(count.result) : 'Counting…',
      'Pick a group to mark it dead or alive.',
    ];
  if (lesson) {
    const {verdict} = lesson;
    const why = verdict.kind ? `${verdict.kind}. ` : '';
    const shown = showsBetter
      ? `${moveName(verdict.better[0] ?? PASS, position)} was better.`
      : 'The board shows what follows.';
    return [
      `${verdict.move === PASS ? 'Passing' : moveName(verdict.move, position)} loses ${lossWords(verdict)}`,
      why + shown,
    ];
  }
  const {last} = position;
  const what = last && (last.move === PASS ? 'passed' : `played ${moveName(last.move, position)}`);
  const news = what
    ? `Move ${match.moves}: ${last.color === match.human ? 'You' : 'kiai'} ${what}.`
    : 'The game begins.';
  return [isPlayersTurn(match) ? 'Your move' : 'kiai is thinking…', news];
}

interface ButtonsProps {
  id: string;
  match: Match;
  act: Act;
  /** Whether the hint, or a lesson's better move, is shown. */
  isHelped: boolean;
  toggleHelp: () => void;
}

function Buttons({id, match, act, isHelped, toggleHelp}: ButtonsProps) {
  const {phase} = match;
  const isOff = !isPlayersTurn(match);
  if (phase === 'lesson') {
    return (
      <div key="lesson" class="buttons">
        <Action class="primary" onClick={() => act('undo')}>
          Take it back
        </Action>
        <Action isPressed={isHelped} onClick={toggleHelp}>
          Better move
        </Action>
        <Action onClick={() => act('keep')}>Keep it</Action>
      </div>
    );
  }
  if (phase === 'counting') {
    return (
      <div key="counting" class="buttons">
        <Action class="primary" isOff={!match.count} onClick={() => act('accept')}>
          Accept the score
        </Action>
        <Action isOff={!match.count} onClick={() => act('undo')}>
          Play on
        </Action>
      </div>
    );
  }
  if (phase === 'finished') {
    return (
      <div key="finished" class="buttons">
        <Action class="primary" onClick={() => go('game', {id})}>
          Review this game
        </Action>
        <Action onClick={() => act('undo')}>Undo</Action>
      </div>
    );
  }
  return (
    <div key="playing" class="buttons">
      <Action isOff={isOff} onClick={() => act('play', {move: PASS})}>
        Pass
      </Action>
      <Action isOff={isOff} isPressed={isHelped} onClick={toggleHelp}>
        Hint
      </Action>
      <Action isOff={!match.canUndo} onClick={() => act('undo')}>
        Undo
      </Action>
      <Action onClick={() => act('resign')}>Resign</Action>
    </div>
  );
}

function Table({id, match, act}: {id: string; match: Match; act: Act}) {
  const {phase, count, lesson, serial} = match;
  // Help is asked for one state of the game, so it lapses with the next.
  const [helpedAt, setHelpedAt] = useState<number>();
  const isHelped = helpedAt === serial;
  const wantsHint = isHelped && isPlayersTurn(match);
  const {findings} = useWatch(wantsHint ? id : undefined, match.at, {searches: true});
  const hint = (wantsHint && findings?.node === match.at && findings.analysis) || undefined;
  const [pointed, setPointed] = useState<Move>();

  const start = useMemo(() => positionOf(lesson?.before ?? match.position), [serial, match.at]);
  const verdict = lesson?.verdict;
  const {position, numbered} = usePlayedOut(
    start,
    !verdict ? [] : isHelped ? verdict.better : [verdict.move, ...verdict.reply],
  );
  const pick = (point: number) => act(phase === 'counting' ? 'mark' : 'play', {point, move: point});
  const [headline, detail] = statusOf(match, isHelped);

  return (
    <div class="game">
      <div class="stage">
        <AnalysisBoard
          position={position}
          numbered={numbered}
          analysis={hint}
          owners={count?.owners}
          dead={count?.dead}
          pointed={pointed}
          ghost={isPlayersTurn(match) ? match.human : undefined}
          onPoint={setPointed}
          onPick={isPlayersTurn(match) || phase === 'counting' ? pick : undefined}
        />
      </div>
      <div class="side">
        <section class="card stack" aria-label="Game">
          <Players match={match} />
          <div class="verdict" role="status">
            <h1>{headline}</h1>
            <p class="note">{detail}</p>
          </div>
          <Trouble match={match} act={act} />
          <Buttons
            {...{id, match, act, isHelped}}
            toggleHelp={() => setHelpedAt(isHelped ? undefined : serial)}
          />
          {count && <CountTable count={count} />}
        </section>
        {wantsHint && (
          <Card
            title="Hint"
            note={
              hint ? 'Your win rate, the score and what follows' : findings?.failure || 'Thinking…'
            }
          >
            {hint && (
              <CandidateList
                analysis={hint}
                position={position}
                onPoint={setPointed}
                onPick={({move}) => pick(move)}
              />
            )}
          </Card>
        )}
        <section class="card stack" aria-label="Terms">
          <p class="note">
            {describeGame(match.position, match.rules, match.komi)}
            <br />
            Net: <bdi>{match.net}</bdi>
          </p>
          <div class="buttons">
            <Action onClick={() => go('play', {new: 1})}>New game</Action>
            <Action onClick={() => go('game', {id, at: match.at})}>Study</Action>
            <Action onClick={() => saveGame(id)}>Save SGF</Action>
          </div>
        </section>
      </div>
    </div>
  );
}

export function MatchView({id}: {id: string}) {
  const {
    data: match,
    error,
    refresh,
  } = useRepeated(
    () => call<Match>('match/watch', {id}),
    [id],
    (now) => (!now || now.phase === 'finished' ? 1 : isPlayersTurn(now) ? 0.3 : 0.1),
  );
  if (error instanceof ApiError && error.status === 400) return <Missing why={messageOf(error)} />;
  if (!match) return null;
  const act: Act = (action, more) => {
    announce();
    refresh(() => call<Match>('match/act', {id, serial: match.serial, action, ...more})).catch(
      complain,
    );
  };
  return <Table id={id} match={match} act={act} />;
}
