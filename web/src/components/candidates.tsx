// The moves that a search weighed, on the board and as a list. Figures are the mover's.
import type {Move} from '../api';
import {count, lead, lineName, moveName, percent, signed} from '../format';
import type {Position} from '../game';
import type {Analysis, Candidate} from '../types';
import {At, Label} from './marks';

interface CandidatesProps {
  analysis: Analysis;
  position: Position;
}

const winRateOf = ({winRate}: Candidate, {toMove}: Position) => 0.5 + toMove * (winRate - 0.5);

/** In points behind the first choice. Without a score, 4% of win rate count as one. */
function shortfall(candidate: Candidate, {analysis, position}: CandidatesProps): number {
  const best = analysis.candidates[0] ?? candidate;
  const gap = analysis.hasScore
    ? best.lead - candidate.lead
    : 25 * (best.winRate - candidate.winRate);
  return position.toMove * gap;
}

export function CandidateMarks(props: CandidatesProps) {
  const {analysis, position} = props;
  return (
    <>
      {analysis.candidates.map((candidate, i) => {
        const behind = shortfall(candidate, props);
        const kind = i === 0 ? 'best' : behind < 1 ? 'good' : behind < 3 ? 'poor' : 'bad';
        const rate = percent(winRateOf(candidate, position));
        const hasTwo = i > 0 && analysis.hasScore;
        return (
          <At key={candidate.move} point={candidate.move} size={position.board}>
            <circle class={`candidate ${kind}`} r={0.46} />
            <Label
              text={rate}
              size={rate.length > 3 ? 0.25 : hasTwo ? 0.29 : 0.32}
              y={hasTwo ? -0.14 : 0}
            />
            {hasTwo && <Label class="minor" text={signed(-behind, 1)} size={0.27} y={0.17} />}
          </At>
        );
      })}
    </>
  );
}

interface ListProps extends CandidatesProps {
  played?: Move;
  onPoint: (move?: Move) => void;
  onPick: (candidate: Candidate) => void;
}

export function CandidateList({analysis, position, played, onPoint, onPick}: ListProps) {
  const {board} = position;
  return (
    <ol class="choices candidates">
      {analysis.candidates.map((candidate) => (
        <li key={candidate.move}>
          <button
            type="button"
            title={`${count(candidate.visits)} visits`}
            onPointerEnter={(event) => event.pointerType === 'mouse' && onPoint(candidate.move)}
            onPointerLeave={() => onPoint(undefined)}
            onFocus={() => onPoint(candidate.move)}
            onBlur={() => onPoint(undefined)}
            onClick={() => onPick(candidate)}
          >
            <b>{moveName(candidate.move, board)}</b>
            <span>{percent(winRateOf(candidate, position))}</span>
            {analysis.hasScore && <span>{lead(candidate.lead)}</span>}
            <span class="note line-text">
              {candidate.move === played && <span class="tag">played</span>}
              {lineName(candidate.line.slice(1), board)}
            </span>
          </button>
        </li>
      ))}
    </ol>
  );
}
