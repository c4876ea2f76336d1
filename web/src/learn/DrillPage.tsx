// Today's drills: positions in which the player once went wrong.
import {useMemo, useState} from 'preact/hooks';
import {type Move, PASS} from '../api';
import {AnalysisBoard} from '../components/AnalysisBoard';
import {Action, Stone} from '../components/layout';
import {announce, complain} from '../components/toasts';
import {lossWords, usePlayedOut} from '../components/verdicts';
import {colorName, counted, daysAhead, moveName, today} from '../format';
import {positionOf} from '../game';
import {useRepeated} from '../hooks';
import {GameTitle} from '../library/GameTitle';
import {link} from '../route';
import {call} from '../transport';
import type {PositionJson, Verdict} from '../types';
import type {Moment, Schedule} from './report';

type Drill = Moment & {position: PositionJson};

interface Answer {
  isRight: boolean;
  verdict: Verdict;
  best: Move[];
  dueDay: number;
}

/** Without a move, the player has asked for the answer. */
interface Attempt {
  move?: Move;
  answer?: Answer;
}

function wordsFor({move, answer}: Attempt, drill: Drill): [string, string] {
  const name = (point: Move = PASS) =>
    point === PASS ? 'Passing' : moveName(point, drill.position);
  if (!answer) return ['Checking…', ''];
  const {isRight, verdict, best, dueDay} = answer;
  const again = `This drill comes back ${daysAhead(dueDay)}.`;
  const inGame = `In the game, ${name(drill.move)} lost ${drill.pointsLost.toFixed(1)} points.`;
  if (move === undefined) return [`${name(best[0])} is best`, `${inGame} ${again}`];
  if (isRight)
    return [
      move === best[0] ? `${name(move)} is right` : `${name(move)} is good too`,
      `${inGame} ${again}`,
    ];
  const why = [
    move === drill.move && 'That was your move in the game.',
    verdict.kind && `${verdict.kind}.`,
    'The board shows what follows.',
  ];
  return [`${name(move)} loses ${lossWords(verdict)}`, why.filter(Boolean).join(' ')];
}

function DrillView({drill, due, onNext}: {drill: Drill; due: number; onNext: () => void}) {
  const [attempt, setAttempt] = useState<Attempt>();
  const [hasAnswered, setAnswered] = useState(false);
  async function answerWith(move?: Move) {
    announce();
    setAttempt({move});
    try {
      const request = {id: drill.game.id, node: drill.node, today: today(), move};
      let answer: Answer | null;
      while (!(answer = await call<Answer | null>('learn/answer', request)))
        await new Promise((wake) => setTimeout(wake, 100));
      setAttempt({move, answer});
      setAnswered(true);
    } catch (error) {
      setAttempt(undefined);
      complain(error);
    }
  }
  const {move, answer} = attempt ?? {};
  const start = useMemo(() => positionOf(drill.position), [drill]);
  const line =
    move === undefined ? (answer?.best ?? []) : answer ? [move, ...answer.verdict.reply] : [];
  const {position, numbered} = usePlayedOut(start, line);
  const [headline, detail] = attempt
    ? wordsFor(attempt, drill)
    : [`${colorName(start.toMove)} to play`, 'Find a move that loses little.'];
  const isSolved = answer && (answer.isRight || move === undefined);

  return (
    <div class="game">
      <div class="stage">
        <AnalysisBoard
          position={position}
          numbered={numbered}
          ghost={attempt ? undefined : start.toMove}
          onPick={attempt ? undefined : (point) => void answerWith(point)}
        />
      </div>
      <div class="side">
        <section class="card stack" aria-label="Drill">
          <div class="verdict" role="status">
            <h1>
              <Stone color={start.toMove} /> {headline}
            </h1>
            <p class="note">{detail}</p>
          </div>
          <div class="buttons">
            {answer ? (
              <Action
                key="again"
                class={isSolved ? undefined : 'primary'}
                onClick={() => setAttempt(undefined)}
              >
                Try again
              </Action>
            ) : (
              <Action key="pass" isOff={!!attempt} onClick={() => void answerWith(PASS)}>
                Pass
              </Action>
            )}
            <Action isOff={!!attempt && !answer} onClick={() => void answerWith()}>
              Show the answer
            </Action>
            <Action class={isSolved ? 'primary' : undefined} isOff={!hasAnswered} onClick={onNext}>
              Next
            </Action>
          </div>
        </section>
        <section class="card stack" aria-label="Source">
          <GameTitle {...drill.game} />
          <p class="note">
            {[drill.game.day, `move ${drill.number}`, `${counted(due, 'drill')} left today`]
              .filter(Boolean)
              .join(' · ')}
          </p>
          <a href={link('game', {id: drill.game.id, at: drill.node})}>Open the game</a>
        </section>
      </div>
    </div>
  );
}

export function DrillPage({query}: {query: URLSearchParams}) {
  const player = query.get('player') ?? '';
  const {data, refresh} = useRepeated(
    () => call<Schedule & {drill: Drill | null}>('learn/drill', {player, today: today()}),
    [],
    () => Infinity,
  );
  if (!data) return null;
  const {drill, due, nextDay} = data;
  if (drill)
    return (
      <DrillView
        key={`${drill.game.id} ${drill.node}`}
        drill={drill}
        due={due}
        onNext={() => void refresh().catch(complain)}
      />
    );
  return (
    <section class="card welcome">
      <h1>No more drills today</h1>
      <p>
        {nextDay === null
          ? 'Drills come from the mistakes in analysed games.'
          : `The next ones are ${daysAhead(nextDay)}.`}
      </p>
      <p>
        <a href={link('learn', {player})}>Back to the report</a>
      </p>
    </section>
  );
}
