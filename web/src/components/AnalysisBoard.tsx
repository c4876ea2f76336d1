// A position with what a search made of it. Pointing at a candidate plays out its line.
import type {ComponentChildren} from 'preact';
import {useMemo} from 'preact/hooks';
import type {Color, Move} from '../api';
import {type Position, follow} from '../game';
import type {Analysis} from '../types';
import {Board} from './Board';
import {CandidateMarks} from './candidates';
import {LastMove, LineNumbers, Ownership} from './marks';

interface AnalysisBoardProps {
  position: Position;
  /** For its candidates. */
  analysis?: Analysis;
  owners?: number[];
  dead?: number[];
  /** The moves of a line that led here. */
  numbered?: Move[];
  pointed?: Move;
  /** The stone that a click would place. */
  ghost?: Color;
  /** Words for a screen reader, by point. */
  told?: Map<number, string>;
  onPoint?: (move?: Move) => void;
  onPick?: (point: number) => void;
  /** More marks. */
  children?: ComponentChildren;
}

export function AnalysisBoard(props: AnalysisBoardProps) {
  const {position, analysis, owners, dead, numbered = [], pointed} = props;
  const candidates = analysis?.candidates ?? [];
  const line = candidates.find(({move}) => move === pointed)?.line;
  const shown = useMemo(() => follow(position, line ?? []), [position, line]);
  const describe = (point: number) => {
    const rank = candidates.findIndex(({move}) => move === point);
    if (rank >= 0) return `choice ${rank + 1}`;
    return dead?.includes(point) ? 'dead' : props.told?.get(point);
  };
  return (
    <Board
      label="Board"
      position={shown}
      dead={dead}
      ghost={props.ghost}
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
          {props.children}
        </>
      )}
    </Board>
  );
}
