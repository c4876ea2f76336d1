// Follows a review as the server works through it.
import {useEffect, useState} from 'preact/hooks';
import {type Analysis, type CandidateJson, type Loss, type TurnJson, analysisOf} from '../analysis';
import {type Game, address, fetchText, messageOf} from '../api';

/** What is known as soon as the file has been read. */
export interface GameRecord {
  id: string;
  game: Game;
  black: string;
  white: string;
  result: string;
  event: string;
  date: string;
  /** By turn. */
  comments: string[];
  hasScore: boolean;
  /** What was guessed about the file, or is missing from it. */
  notes: string[];
  caveats: string[];
}

export interface Mistake extends Loss {
  number: number;
  color: 'black' | 'white';
  move: string;
  better: CandidateJson;
  repeats: number[];
}

export interface Findings {
  /** By turn. The loss is that of the move which led there. */
  turns: ({analysis?: Analysis; loss?: Loss} | undefined)[];
  /** Worst first. */
  mistakes: Mistake[];
  isDone: boolean;
  failure?: string;
}

interface Progress {
  seen: number;
  isDone: boolean;
  failure: string;
  turns: TurnJson[];
  mistakes: Mistake[];
}

const POLL_MILLISECONDS = 400;
const NOTHING_YET: Findings = {turns: [], mistakes: [], isDone: false};

export function useReview({id, game, hasScore}: GameRecord): Findings {
  const [findings, setFindings] = useState(NOTHING_YET);
  useEffect(() => {
    let isWanted = true;
    let turns: Findings['turns'] = [];
    async function poll(seen: number) {
      const progress = JSON.parse(
        await fetchText(address('review/progress', {id, seen})),
      ) as Progress;
      if (!isWanted) return;
      turns = Array.from(turns);
      for (const json of progress.turns) {
        const loss = json.last_move?.grade ? json.last_move : undefined;
        turns[json.turn] = {analysis: analysisOf(json, game, hasScore), loss};
      }
      const {mistakes, isDone, failure} = progress;
      setFindings({turns, mistakes, isDone});
      if (failure) throw new Error(`The analysis stopped: ${failure}.`);
      if (!isDone) setTimeout(() => start(progress.seen), POLL_MILLISECONDS);
    }
    function start(seen: number) {
      poll(seen).catch((error: unknown) => {
        if (isWanted) setFindings((last) => ({...last, failure: messageOf(error)}));
      });
    }
    setFindings(NOTHING_YET);
    start(0);
    return () => {
      isWanted = false;
    };
  }, [id]);
  return findings;
}
