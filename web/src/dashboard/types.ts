// The answers of the dashboard's routes.
import type {Game, Size} from '../api';

export interface Net {
  number: number;
  games: number;
  steps: number;
  seconds: number;
  bytes: number;
  elo: number | null;
  margin: number | null;
}

export interface RatedNet extends Net {
  elo: number;
  margin: number;
}

export interface Stretch {
  seconds: number;
  games: number;
  policyLoss: number | null;
  valueLoss: number | null;
  evaluationRate: number;
  sampleRate: number;
}

export interface Match {
  net: number;
  opponent: number;
  gain: number;
  margin: number;
}

export interface Summary {
  games: number;
  steps: number;
  seconds: number;
  ratings: RatedNet[];
}

export interface Contributor {
  name: string;
  standing: 'new' | 'good' | 'quarantined' | 'revoked';
  cause: string;
  games: number;
  is_active: boolean;
}

export interface HostedMatch {
  net: number;
  opponent: number;
  tally: {wins: number; losses: number; draws: number};
  state: 'open' | 'rated' | 'promoted' | 'rejected' | 'abandoned';
}

export interface Host {
  workers: number;
  active_workers: number;
  contributors: Contributor[];
  matches: HostedMatch[];
}

export interface Overview extends Summary {
  isTraining: boolean;
  goalSeconds: number;
  rows: number;
  nets: number;
  history: Stretch[];
  matches: Match[];
  notices: string[];
  /** Null unless the run has been hosted. */
  host: Host | null;
}

export interface Trend {
  games: number;
  length: number;
  black: number;
  white: number;
}

export interface RecentGame {
  number: number;
  result: string;
  sgf: string;
  game: Game;
  /** Black's, before each move. */
  winRates: (number | null)[];
}

export interface Games {
  trend: Trend[];
  recent: RecentGame[];
}

export interface Opening extends Size {
  net: number;
  games: number;
  policy: number[];
}

export interface Variant {
  name: string;
  changes: Record<string, string>;
  result: string;
  gain: {elo: number; low: number; high: number} | null;
  runs: unknown[];
}

export interface Experiment {
  name: string;
  variants: Variant[];
}

export interface Listing {
  title: string;
  /** A run that cannot be read has no summary. */
  runs: {name: string; summary: Summary | null}[];
  experiments: Experiment[];
}
