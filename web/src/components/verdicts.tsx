// How the verdict on a move is put, the same in a review, a lesson and a drill.
import {useMemo} from 'preact/hooks';
import type {Move} from '../api';
import {percent} from '../format';
import {type Position, follow} from '../game';
import {useCountUp} from '../hooks';
import type {Grade, Verdict} from '../types';

const MOVES_PLAYED_OUT = 7;

export const isMistake = (grade?: Grade) =>
  grade !== undefined && grade !== 'best' && grade !== 'good';

export const lossWords = ({pointsLost, winRateLost}: Verdict) =>
  pointsLost === null ? `${percent(winRateLost)} win rate` : `${pointsLost.toFixed(1)} points`;

export const GradeTag = ({grade}: {grade: Grade}) => <span class={`tag ${grade}`}>{grade}</span>;

/** Plays the start of `line` on `position`, move by move. */
export function usePlayedOut(
  position: Position,
  line: Move[],
): {position: Position; numbered: Move[]} {
  const key = line.join();
  const shown = 1 + useCountUp(Math.min(line.length, MOVES_PLAYED_OUT) - 1, key);
  return useMemo(() => {
    const numbered = line.slice(0, shown);
    return {position: follow(position, numbered), numbered};
  }, [position, key, shown]);
}
