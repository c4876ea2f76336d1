import {duration} from '../format';
import type {Summary} from './types';

// A run that only its steps will end has a goal that lies years away.
const LONGEST_COUNTDOWN = 365 * 86_400;

function activity({seconds, goalSeconds}: Summary): string {
  const left = goalSeconds - seconds;
  if (goalSeconds === 0) return 'Starting';
  if (left <= 0) return 'Rating the last net';
  return left < LONGEST_COUNTDOWN ? `Training · ${duration(left)} left` : 'Training';
}

export function Status(summary: Summary) {
  if (summary.state === 'training') return <span class="status live">{activity(summary)}</span>;
  return (
    <span class={`status ${summary.state}`}>
      {summary.state === 'finished' ? 'Finished' : 'Stopped'}
    </span>
  );
}
