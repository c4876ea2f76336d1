// A game against the engine, as the browser keeps it.
import type {Color, Game, Play} from '../api';
import {colorName} from '../format';
import {extended} from '../game';

export interface Terms {
  width: number;
  height: number;
  komi: number;
  handicap: number;
  rules: string;
  human: Color;
  net: string;
  level: string;
}

export interface Match {
  terms: Terms;
  game: Game;
  phase: 'playing' | 'counting' | 'finished';
  /** The engine's, in a row. */
  hopelessTurns: number;
  /** Set once the player has asked to go on after the engine resigned. */
  playsOut?: boolean;
  /** Once the player has marked or accepted them. */
  dead?: number[];
  /** As in SGF. */
  result?: string;
}

export interface Played {
  play: Play;
  isOver: boolean;
  /** A long cycle, such as a triple ko, ended the game. */
  hasNoResult: boolean;
  isHopeless?: boolean;
}

const TURNS_BEFORE_RESIGNING = 3;
const NO_RESULT = 'Void';

export const resignation = (winner: Color) => (winner > 0 ? 'B+R' : 'W+R');

export function advanced(match: Match, {play, isOver, hasNoResult, isHopeless}: Played): Match {
  let {hopelessTurns} = match;
  if (isHopeless !== undefined) hopelessTurns = isHopeless ? hopelessTurns + 1 : 0;
  if (hopelessTurns >= TURNS_BEFORE_RESIGNING && !match.playsOut && !isOver) {
    return {...match, phase: 'finished', result: resignation(match.terms.human)};
  }
  const game = extended(match.game, play);
  if (hasNoResult) return {...match, game, phase: 'finished', result: NO_RESULT};
  return {...match, game, hopelessTurns, phase: isOver ? 'counting' : 'playing'};
}

export const resumed = ({terms, game, playsOut}: Match): Match => ({
  terms,
  game,
  playsOut,
  phase: 'playing',
  hopelessTurns: 0,
});

/** Back to before the player's last move, if there is one. */
export function undone(match: Match): Match | undefined {
  const {steps} = match.game;
  const last = steps.findLastIndex((step) => 'move' in step && step.color === match.terms.human);
  if (last < 0) return undefined;
  return resumed({...match, game: {...match.game, steps: steps.slice(0, last)}});
}

export function resultWords(result: string): string {
  if (result === NO_RESULT) return 'No result';
  if (result === '0') return 'A draw';
  const margin = result.slice(2);
  const how = margin === 'R' ? 'resignation' : `${margin} ${margin === '1' ? 'point' : 'points'}`;
  return `${colorName(result.startsWith('B') ? 1 : -1)} wins by ${how}`;
}
