// Numbers as people read them.
import {type Color, type Move, PASS, type Size} from './api';

const compact = new Intl.NumberFormat('en', {notation: 'compact', maximumSignificantDigits: 3});

/** 950, 12.3k, 4.56M. */
export const count = (value: number) => compact.format(value).replace('K', 'k');

export const whole = (value: number) => (Math.round(value) + 0).toLocaleString('en');

export const percent = (share: number) => `${Math.round(100 * share)}%`;

export function signed(value: number, decimals = 0): string {
  const digits = Math.abs(value).toFixed(decimals);
  return Number(digits) === 0 ? digits : (value > 0 ? '+' : '−') + digits;
}

export const interval = (elo: number, margin: number) => `${signed(elo)} ± ${Math.round(margin)}`;

/** 4:07, 1:02:03, 3d 4h. */
export function duration(seconds: number): string {
  const total = Math.round(seconds);
  const hours = Math.floor(total / 3600);
  const minutes = Math.floor(total / 60) % 60;
  const two = (value: number) => String(value).padStart(2, '0');
  if (hours >= 48) return `${Math.floor(hours / 24)}d ${hours % 24}h`;
  return `${hours > 0 ? `${hours}:${two(minutes)}` : minutes}:${two(total % 60)}`;
}

export function bytes(size: number): string {
  return size < 1e6 ? `${Math.round(size / 1e3)} kB` : `${(size / 1e6).toFixed(1)} MB`;
}

export const colorName = (color: Color) => (color > 0 ? 'Black' : 'White');

/** B+2.5 or W+7. */
export function lead(points: number, decimals = 1): string {
  const digits = Math.abs(points).toFixed(decimals);
  return Number(digits) === 0 ? '0' : `${points > 0 ? 'B' : 'W'}+${digits}`;
}

export const COLUMNS = 'ABCDEFGHJKLMNOPQRST';

export function moveName(move: Move, {width, height}: Size): string {
  if (move === PASS) return 'pass';
  return `${COLUMNS.charAt(move % width)}${height - Math.floor(move / width)}`;
}

export const lineName = (line: Move[], size: Size) =>
  line.map((move) => moveName(move, size)).join(' ');

/** "1 game", "2 games". */
export const counted = (number: number, noun: string) =>
  `${whole(number)} ${noun}${number === 1 ? '' : 's'}`;

const DAY_MILLISECONDS = 86_400_000;

/** In days since 1970, on the reader's calendar. */
export const today = () =>
  Math.floor((Date.now() - new Date().getTimezoneOffset() * 60_000) / DAY_MILLISECONDS);

/** 2024-03-09. */
export const dayName = (day: number) => new Date(day * DAY_MILLISECONDS).toISOString().slice(0, 10);

export const daysAhead = (day: number) =>
  day - today() <= 1 ? 'tomorrow' : `in ${day - today()} days`;
