// Life and death of one group: its fate with either side to move, and the answer to any try.
import {useEffect, useState} from 'preact/hooks';
import {ApiError, type Color, type Move, messageOf} from '../api';
import {Action, Card, Notice, Segments, Stone} from '../components/layout';
import {At} from '../components/marks';
import {colorName, moveName} from '../format';
import {type Position, opponent, stoneAt} from '../game';
import {useRepeated} from '../hooks';
import {call} from '../transport';
import {pathTo} from './tree';
import type {Study} from './useStudy';

/** The node that sets the problem, and a stone of its group. A problem file needs none. */
export interface Question {
  from: number;
  stone?: number;
}

interface Answer {
  /** Who moves first. */
  color: Color;
  status: 'alive' | 'seki' | 'ko' | 'dead';
  line: Move[];
  isProven: boolean;
  isFinal: boolean;
}

interface Solution {
  defender: Color;
  group: number[];
  /** The player whose turn it is comes first. */
  answers: Answer[];
}

export function useLife(
  study: Study,
  position: Position,
  isShown: boolean,
  marked: Question | undefined,
  mark: (question: Question) => void,
) {
  const {id, node, tree} = study;
  const path = pathTo(node);
  const setUp = tree.facts.isProblem
    ? path.findLast(({play, changes}) => !play && changes)
    : undefined;
  const question =
    marked && path.some((step) => step.id === marked.from) ? marked : setUp && {from: setUp.id};
  const key = JSON.stringify([question, node.id, node.toMove, node.changes]);
  const {data, error} = useRepeated(
    isShown && question
      ? async () => ({key, ...(await call<Solution>('life/solve', {id, at: node.id, ...question}))})
      : undefined,
    [key],
    (now) => (now?.answers.filter(({isFinal}) => isFinal).length === 2 ? Infinity : 0.1),
  );
  const solution = data?.key === key ? data : undefined;
  const isAtStart = node.id === question?.from;
  const [chosenFirst, setFirst] = useState<Color>();
  const mover = isAtStart ? (chosenFirst ?? node.toMove) : node.toMove;

  // The reader's try is answered as soon as the answer is sure.
  const [tried, setTried] = useState<number>();
  const reply = tried === node.id ? solution?.answers[0] : undefined;
  useEffect(() => {
    if (!reply?.isFinal) return;
    setTried(undefined);
    if (reply.line.length > 0) void study.play(reply.line.slice(0, 1));
  }, [reply?.isFinal]);

  function pick(point: number) {
    if (stoneAt(position, point)) mark({from: node.id, stone: point});
    else if (question) void study.play([point], {color: mover}).then(setTried);
  }
  return {
    question,
    solution,
    error: solution ? undefined : error,
    isAtStart,
    mover,
    setFirst,
    pick,
  };
}

type Life = ReturnType<typeof useLife>;

export const LifeMarks = ({life: {solution}, position}: {life: Life; position: Position}) => (
  <>
    {solution?.group.map(
      (point) =>
        stoneAt(position, point) === solution.defender && (
          <At key={point} point={point} size={position.board}>
            <circle class="asked" r={0.46} />
          </At>
        ),
    )}
  </>
);

const FATES = {alive: 'lives', seki: 'lives in seki', ko: 'has a ko', dead: 'dies'};

function Fate({color, life: {solution}, study}: {color: Color; life: Life; study: Study}) {
  const answer = solution?.answers.find((one) => one.color === color);
  const keyMove = answer?.line[0];
  const succeeds = (color === solution?.defender) === (answer?.status !== 'dead');
  return (
    <li>
      <span class="what">
        <span class="note">
          <Stone color={color} /> {colorName(color)} to play
        </span>
        <b class="fate">
          {answer && solution
            ? `${colorName(solution.defender)} ${FATES[answer.status]}`
            : 'Reading…'}{' '}
          {answer && !answer.isProven && (
            <span class="tag">{answer.isFinal ? 'not proven' : 'still reading'}</span>
          )}
        </b>
      </span>
      {answer && keyMove !== undefined && (
        <Action onClick={() => void study.play(answer.line, {color})}>
          Show {moveName(keyMove, study.tree.facts)}
        </Action>
      )}
      {answer?.isProven && keyMove === undefined && (
        <span class="note">{succeeds ? `${colorName(color)} needs no move` : 'No move helps'}</span>
      )}
    </li>
  );
}

export function LifePanel({life, study}: {life: Life; study: Study}) {
  const {question, error, isAtStart, mover} = life;
  if (!question) {
    return (
      <Card title="Life and death">
        <p>Pick a stone, and kiai tells whether its group lives.</p>
      </Card>
    );
  }
  const start = study.tree.find(question.from);
  const colors: Color[] = isAtStart ? [1, -1] : [mover, opponent(mover)];
  return (
    <Card
      title="Life and death"
      note="Try a move, and kiai answers it. Pick a stone to ask about another group."
      class="stack"
    >
      {error instanceof ApiError && error.status === 400 ? (
        <Notice>{messageOf(error)}</Notice>
      ) : (
        <ul class="rows" aria-live="polite">
          {colors.map((color) => (
            <Fate key={color} color={color} life={life} study={study} />
          ))}
        </ul>
      )}
      {isAtStart ? (
        <Segments<Color>
          label="Your try"
          value={mover}
          options={[
            [1, 'Try for Black'],
            [-1, 'Try for White'],
          ]}
          onChange={life.setFirst}
        />
      ) : (
        <Action onClick={() => start && study.goTo(start)}>Back to the problem</Action>
      )}
    </Card>
  );
}
