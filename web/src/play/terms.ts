// The terms of a game against kiai.
import type {Color} from '../api';
import {termsOfNet} from '../nets/choice';
import {RULES} from '../rules';
import type {NetList, NetTerms} from '../types';

export interface Terms extends NetTerms {
  handicap: number;
  human: Color;
  player: string;
  net: string;
  /** Empty for one that follows the player's results. */
  level: string;
  /** As kgs-time_settings takes it. */
  clock: string;
  /** In points lost, or 0 for no teaching. */
  teachesAbove: number;
}

export const FIRST_TERMS: Terms = {
  width: 9,
  height: 9,
  komi: 7.5,
  handicap: 0,
  rules: 'chinese',
  human: 1,
  player: '',
  net: '',
  level: '',
  clock: 'none',
  teachesAbove: 0,
};

export function usualKomi({width, height, rules, handicap, net}: Terms, nets: NetList): number {
  if (handicap > 0) return 0.5;
  const trained = termsOfNet(net, nets);
  const isItsBoard = trained?.width === width && trained.height === height;
  return isItsBoard ? trained.komi : (RULES[rules]?.komi ?? 7.5);
}

/** A komi that the player has not chosen follows the rest of the terms. */
export function withChange(terms: Terms, part: Partial<Terms>, nets: NetList): Terms {
  const changed = {...terms, ...part};
  return terms.komi === usualKomi(terms, nets)
    ? {...changed, komi: usualKomi(changed, nets)}
    : changed;
}

/** A run's net brings the game that it was trained on: it plays any other badly. */
export function withNet(terms: Terms, net: string, nets: NetList): Terms {
  const trained = termsOfNet(net, nets);
  return trained ? {...terms, ...trained, handicap: 0, net} : withChange(terms, {net}, nets);
}
