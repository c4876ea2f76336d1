// Axes for charts.

export type Span = [low: number, high: number];

export function spanOf(values: number[]): Span {
  const low = values.reduce((a, b) => Math.min(a, b), Infinity);
  const high = values.reduce((a, b) => Math.max(a, b), -Infinity);
  if (values.length === 0) return [0, 1];
  return low < high ? [low, high] : [low, low + 1];
}

export const scale =
  ([low, high]: Span, [from, to]: Span) =>
  (value: number) =>
    from + ((value - low) / (high - low)) * (to - from);

/** The smallest of 1, 2, 5, 10, 20... that is at least `least`. */
export function roundStep(least: number): number {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
}

export const wholeStep = (least: number) => roundStep(Math.max(least, 1));

/** The same for seconds, in steps that clocks have. */
export function clockStep(least: number): number {
  const minutes = [1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720].map((count) => 60 * count);
  const step = [1, 2, 5, 10, 15, 30, ...minutes].find((seconds) => seconds >= least);
  return step ?? 86400 * wholeStep(least / 86400);
}

export const widened = ([low, high]: Span, step: number): Span => [
  step * Math.floor(low / step),
  step * Math.ceil(high / step),
];

export function ticks([low, high]: Span, step: number): number[] {
  const first = Math.ceil(low / step - 1e-9);
  const last = Math.floor(high / step + 1e-9);
  return Array.from({length: last - first + 1}, (_, i) => (first + i) * step + 0);
}
