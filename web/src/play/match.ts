// A game against kiai, as src/app/match shows it.
import type {Color} from '../api';
import {colorName} from '../format';
import type {PositionJson, Verdict} from '../types';

export interface Clock {
  seconds: number;
  periods: number;
  periodSeconds: number;
  isOvertime: boolean;
}

/** Pairs are Black's, then White's. */
export interface Count {
  result: string;
  dead: number[];
  owners: number[];
  territory: [number, number];
  /** Area scoring has the one, and territory scoring the other. */
  stones?: [number, number];
  prisoners?: [number, number];
  komi: number;
  bonus: number;
}

export interface Match {
  /** Each action names it, so one that is repeated or stale does nothing. */
  serial: number;
  phase: 'playing' | 'judging' | 'lesson' | 'counting' | 'finished';
  human: Color;
  names: [string, string];
  net: string;
  rules: string;
  komi: number;
  at: number;
  moves: number;
  position: PositionJson;
  clocks: [Clock | null, Clock | null];
  /** As in SGF. */
  result: string;
  canUndo: boolean;
  failure: string;
  lacksNet: boolean;
  count?: Count;
  lesson?: {verdict: Verdict; before: PositionJson};
}

export type Act = (action: string, more?: object) => void;

export function resultWords(result: string): string {
  if (result === 'Void') return 'No result';
  if (result === '0') return 'A draw';
  const [, winner, margin] = /^([BW])\+(R|T|[\d.]+)$/.exec(result) ?? [];
  if (!winner) return result || 'The game has ended';
  const points = `by ${margin} ${margin === '1' ? 'point' : 'points'}`;
  const how = margin === 'R' ? 'by resignation' : margin === 'T' ? 'on time' : points;
  return `${colorName(winner === 'B' ? 1 : -1)} wins ${how}`;
}
