// Purges and rollbacks: numbered on a chart, and told below it.
import type {Plot} from '../components/Chart';
import {duration, whole} from '../format';
import type {Measure} from './axes';
import type {RunEvent} from './types';

const wordsFor = ({kind, number}: RunEvent) =>
  kind === 'purge'
    ? `${whole(number)} ${number === 1 ? 'game was' : 'games were'} purged`
    : `The run was rolled back to the weights of net ${number}`;

interface MarksProps {
  events: RunEvent[];
  measure: Measure;
  plot: Plot;
}

const BADGE_RADIUS = 8;

export function EventMarks({events, measure, plot}: MarksProps) {
  const xs = events.map((event) => plot.x(event[measure]));
  // A rollback often follows a purge at once, so badges that would overlap are stacked.
  const rowOf = (x: number, i: number) =>
    xs.slice(0, i).filter((other) => Math.abs(other - x) < 2 * BADGE_RADIUS).length;
  return (
    <g class="events">
      <path d={xs.map((x) => `M${x},${plot.top}V${plot.bottom}`).join('')} />
      {xs.map((x, i) => (
        <g key={i} transform={`translate(${x},${plot.top + (2 * BADGE_RADIUS + 2) * rowOf(x, i)})`}>
          <circle r={BADGE_RADIUS} />
          <text dy="0.35em" text-anchor="middle">
            {i + 1}
          </text>
        </g>
      ))}
    </g>
  );
}

export const EventList = ({events}: {events: RunEvent[]}) =>
  events.length === 0 ? null : (
    <ol class="events" aria-label="Events">
      {events.map((event, i) => (
        <li key={i}>
          <b>{i + 1}</b>
          <span>
            {wordsFor(event)}{' '}
            <span class="note">
              after {whole(event.games)} games and {duration(event.seconds)}
            </span>
          </span>
        </li>
      ))}
    </ol>
  );
