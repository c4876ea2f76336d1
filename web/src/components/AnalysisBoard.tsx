// A position with what a search made of it. Pointing at a candidate plays out its line.
import {useMemo} from 'preact/hooks';
import type {Analysis} from '../analysis';
import type {Move} from '../api';
import {type Position, follow} from '../game';
import {Board} from './Board';
import {CandidateMarks} from './candidates';
import {At, LastMove, LineNumbers, Ownership} from './marks';

interface AnalysisBoardProps {
  position: Position;
  /** For its candidates. */
  analysis?: Analysis;
  owners?: number[];
  dead?: number[];
  /** The move that came next in the game. */
  next?: {move: Move; isMistake: boolean};
  /** The moves of a variation that led here. */
  numbered?: Move[];
  pointed?: Move;
  canPlay: boolean;
  onPoint: (move?: Move) => void;
  onPick: (point: number) => void;
}

export function AnalysisBoard(props: AnalysisBoardProps) {
  const {position, analysis, owners, dead, next, numbered = [], pointed} = props;
  const candidates = analysis?.candidates ?? [];
  const line = candidates.find(({move}) => move === pointed)?.line;
  const shown = useMemo(() => follow(position, line ?? []), [position, line]);
  const describe = (point: number) => {
    const rank = candidates.findIndex(({move}) => move === point);
    return rank >= 0 ? `choice ${rank + 1}` : dead?.includes(point) ? 'dead' : undefined;
  };
  return (
    <Board
      label="Board"
      position={shown}
      dead={dead}
      ghost={props.canPlay ? position.toMove : undefined}
      describe={describe}
      onPoint={props.onPoint}
      onPick={props.onPick}
    >
      {line ? (
        <LineNumbers line={line} position={shown} />
      ) : (
        <>
          {owners && <Ownership owners={owners} position={position} />}
          {numbered.length > 0 ? (
            <LineNumbers line={numbered} position={position} />
          ) : (
            <LastMove position={position} />
          )}
          {analysis && <CandidateMarks analysis={analysis} position={position} />}
          {next && (
            <At point={next.move} size={position.board}>
              <circle class={`played ${next.isMistake ? 'mistake' : ''}`} r={0.5} />
            </At>
          )}
        </>
      )}
    </Board>
  );
}
