// What the app's calls answer. src/app makes it. Figures are from Black's view, and losses from the
// mover's.
import type {Color, Move, Play, Size} from './api';

export interface PositionJson extends Size {
  stones: (Color | 0)[];
  toMove: Color;
  /** By Black, and by White. */
  captures: [number, number];
  last?: Play;
}

export interface Candidate {
  move: Move;
  visits: number;
  winRate: number;
  lead: number;
  line: Move[];
}

export interface Analysis {
  visits: number;
  winRate: number;
  lead: number;
  /** Without it leads mean nothing. */
  hasScore: boolean;
  /** Best first. */
  candidates: Candidate[];
  ownership: number[];
}

export type Grade = 'best' | 'good' | 'inaccuracy' | 'mistake' | 'blunder';

export interface Verdict extends Play {
  grade: Grade;
  /** Null if the net gives no score. */
  pointsLost: number | null;
  winRateLost: number;
  /** Empty unless the analysis shows what went wrong. */
  kind: string;
  better: Move[];
  /** The line that follows the move, which the opponent starts. */
  reply: Move[];
}

export interface Mark {
  /** SGF's name for it. */
  kind: string;
  point: number;
  text: string;
  /** Of an arrow or a line. */
  end: number;
}

export interface NodeJson {
  id: number;
  /** Its index in `nodes`, or -1. */
  parent: number;
  moves: number;
  toMove: Color;
  play?: Play;
  changes?: [point: number, color: Color | 0][];
  captures?: [number, number];
  comment?: string;
  title?: string;
  marks?: Mark[];
  fault?: string;
}

export interface TreeJson extends Size {
  komi: number;
  rules: string;
  /** Null if the text was UTF-8. */
  encoding: string | null;
  notes: string[];
  isProblem: boolean;
  isOpenMatch: boolean;
  info: Record<'PB' | 'BR' | 'PW' | 'WR' | 'RE' | 'DT' | 'EV' | 'GC', string>;
  /** The root is first, and a parent comes before its children. */
  nodes: NodeJson[];
}

export interface Findings {
  /** The one that `analysis` and `verdict` are about. */
  node: number;
  net: string;
  /** The chosen net, if the game's analysis is by another. */
  otherNet: string | null;
  hasScore: boolean;
  caveats: string[];
  isReviewed: boolean;
  isReviewing: boolean;
  isDeepening: boolean;
  failure: string;
  outlooks: Record<number, {winRate: number; lead: number; grade?: Grade}>;
  /** While a review runs: the net's first impression, for the nodes that it has not reached. */
  sketch: Record<number, {winRate: number; lead: number}>;
  /** Worst first. */
  mistakes: (Verdict & {node: number; repeats: number[]})[];
  analysis: Analysis | null;
  verdict: Verdict | null;
}

export interface Watched {
  revision: string;
  /** Only if the page has another revision. */
  tree?: TreeJson;
  findings?: Findings;
  netFailure?: string;
}

export interface ListedGame extends Size {
  id: string;
  black: {name: string; rank: string};
  white: {name: string; rank: string};
  day: string;
  result: string;
  event: string;
  moves: number;
  isReviewed: boolean;
  isOpenMatch: boolean;
  /** Why its file cannot be read. */
  fault: string;
}

/** The game that a net was trained on. */
export interface NetTerms extends Size {
  komi: number;
  rules: string;
}

export interface NetList {
  choices: {id: string; name: string; terms: NetTerms | null}[];
  chosen: string;
}
