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

export interface NetPage {
  pages: number;
  nets: Net[];
}

export interface Stretch {
  seconds: number;
  games: number;
  policyLoss: number | null;
  valueLoss: number | null;
  evaluationRate: number;
  sampleRate: number;
}

/** A built-in net that the run is measured against. */
export interface Reference {
  /** Negative. Matches name it by this. */
  number: number;
  name: string;
  /** Null until the run has come near it. */
  elo: number | null;
}

export interface Match {
  net: number;
  opponent: number;
  gain: number;
  margin: number;
}

export interface Summary {
  state: 'training' | 'finished' | 'stopped';
  goalSeconds: number;
  /** With those that have been purged. */
  games: number;
  rows: number;
  nets: number;
  steps: number;
  seconds: number;
  ratings: RatedNet[];
}

export interface Contributor {
  name: string;
  standing: 'new' | 'good' | 'quarantined' | 'revoked';
  cause: string;
  /** Without those that have been purged. */
  games: number;
  purged: number;
  is_active: boolean;
}

export interface HostedMatch {
  net: number;
  opponent: number;
  tally: {wins: number; losses: number; draws: number};
  state: 'open' | 'rated' | 'promoted' | 'rejected' | 'abandoned';
}

export interface Host {
  is_hosted: boolean;
  board: string;
  /** What `kiai contribute` takes. Empty unless anyone may join. */
  join: string;
  contact: string;
  purged: number;
  workers: number;
  active_workers: number;
  contributors: Contributor[];
  matches: HostedMatch[];
}

export interface RunEvent {
  kind: 'purge' | 'rollback';
  /** How many games were purged, or which net's weights came back. */
  number: number;
  seconds: number;
  games: number;
}

export interface Overview extends Summary {
  events: RunEvent[];
  history: Stretch[];
  matches: Match[];
  references: Reference[];
  /** A sentence on each reference that has been played. */
  comparisons: string[];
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

export interface ListedRun {
  /** Its path, by which the routes know it. */
  name: string;
  title: string;
  /** The seeds of an experiment's variant share it. */
  group: string;
  /** Null if it cannot be read. */
  summary: Summary | null;
}

export interface Listing {
  title: string;
  runs: ListedRun[];
  experiments: Experiment[];
}

export interface Ending {
  listing: Listing;
  overview: Overview;
  games: Games;
  openings: Opening[];
  /** The first page of each. */
  nets: NetPage;
  ratedNets: NetPage;
}
