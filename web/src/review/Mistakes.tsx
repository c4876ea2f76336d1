import {useState} from 'preact/hooks';
import type {Loss} from '../analysis';
import {Card, Segments, Stone} from '../components/layout';
import {percent} from '../format';
import type {Findings, Mistake} from './useReview';

export const lossWords = (loss: Loss, hasScore: boolean) =>
  hasScore ? `−${loss.points_lost.toFixed(1)} points` : `−${percent(loss.win_rate_lost)}`;

export const Grade = ({grade}: Pick<Loss, 'grade'>) => <span class={`tag ${grade}`}>{grade}</span>;

interface MistakesProps {
  findings: Findings;
  hasScore: boolean;
  /** The number of the move that is next on the board. */
  current?: number;
  onPick: (mistake: Mistake) => void;
}

export function Mistakes({findings, hasScore, current, onPick}: MistakesProps) {
  const [side, setSide] = useState('both');
  const mistakes = findings.mistakes.filter(({color}) => side === 'both' || color === side);
  return (
    <Card
      title="Worst mistakes"
      tools={
        <Segments
          label="Whose"
          value={side}
          options={[
            ['both', 'Both'],
            ['black', 'Black'],
            ['white', 'White'],
          ]}
          onChange={setSide}
        />
      }
    >
      {mistakes.length === 0 && (
        <p class="note">{findings.isDone ? 'None found.' : 'None so far.'}</p>
      )}
      <ol class="choices mistakes">
        {mistakes.map((mistake) => (
          <li key={mistake.number}>
            <button
              type="button"
              aria-pressed={mistake.number === current}
              onClick={() => onPick(mistake)}
            >
              <Stone color={mistake.color === 'black' ? 1 : -1} />
              <span class="what">
                <span>
                  <b>
                    {mistake.number}. {mistake.move}
                  </b>{' '}
                  <Grade grade={mistake.grade} />
                </span>
                <span class="note line-text">Better: {mistake.better.line.join(' ')}</span>
                {mistake.repeats.length > 0 && (
                  <span class="note line-text">Also missed at {mistake.repeats.join(', ')}</span>
                )}
              </span>
              <b>{lossWords(mistake, hasScore)}</b>
            </button>
          </li>
        ))}
      </ol>
    </Card>
  );
}
