// What a search found. A review sends it as the JSON of docs/review.md, which names its moves.
import {type Game, type Move, PASS, type Size, address, post} from './api';
import {COLUMNS} from './format';

export interface Candidate {
  move: Move;
  visits: number;
  winRate: number;
  lead: number;
  line: Move[];
}

export interface Analysis {
  winRate: number;
  lead: number;
  /** Without it leads mean nothing. */
  hasScore: boolean;
  /** Best first. */
  candidates: Candidate[];
  ownership: number[];
}

export interface Loss {
  grade: 'best' | 'good' | 'inaccuracy' | 'mistake' | 'blunder';
  points_lost: number;
  win_rate_lost: number;
}

export interface CandidateJson {
  move: string;
  visits: number;
  win_rate: number;
  lead: number;
  line: string[];
}

export interface TurnJson {
  turn: number;
  last_move: Loss | {grade?: undefined} | null;
  analysis: {
    win_rate: number;
    lead: number;
    candidates: CandidateJson[];
    ownership: number[];
  } | null;
}

export function parseMove(name: string, {width, height}: Size): Move {
  if (name === 'pass') return PASS;
  return (height - Number(name.slice(1))) * width + COLUMNS.indexOf(name.charAt(0));
}

const candidateOf = (json: CandidateJson, size: Size): Candidate => ({
  move: parseMove(json.move, size),
  visits: json.visits,
  winRate: json.win_rate,
  lead: json.lead,
  line: json.line.map((name) => parseMove(name, size)),
});

export function analysisOf(
  {analysis}: TurnJson,
  size: Size,
  hasScore: boolean,
): Analysis | undefined {
  if (!analysis) return undefined;
  const {win_rate: winRate, lead, ownership} = analysis;
  const candidates = analysis.candidates.map((json) => candidateOf(json, size));
  return {winRate, lead, hasScore, candidates, ownership};
}

export const analyze = (game: Game, net: string) => post<Analysis>(address('analyze'), {game, net});
