// What src/app/learning.cc says of one player.
import type {Move} from '../api';
import type {ListedGame} from '../types';

export interface Losses {
  name: string;
  moves: number;
  points: number;
}

export interface Moment {
  game: ListedGame;
  node: number;
  number: number;
  move: Move;
  pointsLost: number;
  kind: string;
}

export interface Schedule {
  due: number;
  nextDay: number | null;
}

export interface Report {
  player: string;
  players: {name: string; games: number}[];
  /** Those with figures. */
  games: number;
  unreviewed: number;
  queued: number;
  unread: number;
  failures: string[];
  total: Losses;
  phases: Losses[];
  kinds: Losses[];
  trend: {firstDay: string; lastDay: string; games: number; losses: Losses}[];
  costliest: Moment[];
  drills: Schedule;
}

export const lossAMove = ({points, moves}: Losses) => points / Math.max(moves, 1);
