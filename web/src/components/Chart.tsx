// A line chart that is read with the pointer or the arrow keys. Series differ by dash as well as
// by colour.
import type {ComponentChildren} from 'preact';
import {useState} from 'preact/hooks';
import {useWidth} from '../hooks';
import {type Span, roundStep, scale, spanOf, ticks, wholeStep, widened} from './scale';
import {seriesStyle} from './seriesStyle';
import {indexAfterKey} from './Stepper';

export interface Sample {
  x: number;
  y: number;
  /** Half of the interval round y. */
  margin?: number;
}

export interface Series {
  name: string;
  /** In order of x. */
  samples: Sample[];
  /** Series with one style share an entry in the legend, and a reading. Its place in the list by default. */
  style?: number;
}

export interface Axis {
  format: (value: number) => string;
  /** A value with its unit, where the format is too terse. */
  describe?: (value: number) => string;
  step?: (least: number) => number;
  /** The axis covers these at least. */
  covers?: number[];
}

export interface Plot {
  x: (value: number) => number;
  y: (value: number) => number;
  top: number;
  bottom: number;
}

interface ChartProps {
  label: string;
  series: Series[];
  x: Axis;
  y: Axis;
  height: number;
  /** With these the chart steers something else. */
  selected?: number;
  onSelect?: (x: number) => void;
  under?: (plot: Plot) => ComponentChildren;
  over?: (plot: Plot) => ComponentChildren;
}

const MARGIN = {left: 46, right: 14, top: 8, bottom: 22};
const MOST_READINGS = 14;
const MOST_IN_A_ROW = 4;
const MOST_DOTS = 40;

export const pathOf = (samples: Sample[], plot: Plot) =>
  samples
    .map(({x, y}, i) => `${i > 0 ? 'L' : 'M'}${plot.x(x).toFixed(1)},${plot.y(y).toFixed(1)}`)
    .join('');

function nearest<T>(items: T[], distance: (item: T) => number): T | undefined {
  return items.reduce<T | undefined>(
    (best, item) =>
      best === undefined || Math.abs(distance(item)) < Math.abs(distance(best)) ? item : best,
    undefined,
  );
}

const styleOf = (series: Series, index: number) => series.style ?? index;

function Line({series, style, plot}: {series: Series; style: number; plot: Plot}) {
  const {samples} = series;
  const hasBand = samples.some(({margin}) => margin !== undefined);
  const edge = (sign: number) => samples.map(({x, y, margin = 0}) => ({x, y: y + sign * margin}));
  const hasDots = samples.length <= (hasBand ? MOST_DOTS : 1);
  return (
    <g {...seriesStyle(style)}>
      {hasBand && <path class="band" d={`${pathOf([...edge(1), ...edge(-1).reverse()], plot)}Z`} />}
      <path class="line" d={pathOf(samples, plot)} />
      {hasDots &&
        samples.map(({x, y}, i) => (
          <circle key={i} class="dot" cx={plot.x(x)} cy={plot.y(y)} r={3} />
        ))}
    </g>
  );
}

const Swatch = ({style}: {style: number}) => (
  <svg class="swatch" width="32" height="8" aria-hidden="true">
    <g {...seriesStyle(style)}>
      <path class="line" d="M1,4H31" />
    </g>
  </svg>
);

interface LegendProps {
  series: Series[];
  /** The style that is shown alone. */
  singled?: number;
  onSingle: (style?: number) => void;
}

function Legend({series, singled, onSingle}: LegendProps) {
  const names = new Map(series.map((each, i) => [styleOf(each, i), each.name]));
  return (
    <ul class={names.size > MOST_IN_A_ROW ? 'legend columns' : 'legend'}>
      {[...names].map(([style, name]) => (
        <li key={style}>
          <button
            type="button"
            aria-pressed={style === singled}
            onClick={() => onSingle(style === singled ? undefined : style)}
          >
            <Swatch style={style} />
            <bdi>{name}</bdi>
          </button>
        </li>
      ))}
    </ul>
  );
}

function layOut({series, x, y, height}: ChartProps, width: number) {
  const samples = series.flatMap((each) => each.samples);
  const xSpan = spanOf([...samples.map((sample) => sample.x), ...(x.covers ?? [])]);
  const heights = samples.flatMap(({y, margin = 0}) => [y - margin, y + margin]);
  const tight = spanOf([...heights, ...(y.covers ?? [])]);
  const across: Span = [MARGIN.left, Math.max(width - MARGIN.right, MARGIN.left + 1)];
  const down: Span = [height - MARGIN.bottom, MARGIN.top];
  const xStep = (x.step ?? wholeStep)((56 * (xSpan[1] - xSpan[0])) / (across[1] - across[0]));
  const yStep = (y.step ?? roundStep)((24 * (tight[1] - tight[0])) / (down[0] - down[1]));
  const ySpan = widened(tight, yStep);
  return {
    plot: {x: scale(xSpan, across), y: scale(ySpan, down), top: down[1], bottom: down[0]},
    xTicks: ticks(xSpan, xStep),
    yTicks: ticks(ySpan, yStep),
    stops: [...new Set(samples.map((sample) => sample.x))].sort((a, b) => a - b),
  };
}

/** The sample nearest to `at`, unless the series has not begun or has ended there. */
function sampleAt({samples}: Series, at: number): Sample | undefined {
  const covers = samples.some(({x}) => x <= at) && samples.some(({x}) => x >= at);
  return covers ? nearest(samples, ({x}) => x - at) : undefined;
}

/** What the series of each style, or of the `singled` one, say at `at`. */
function readingsAt({series, y}: ChartProps, at: number, singled?: number) {
  const found = new Map<number, {name: string; samples: Sample[]}>();
  series.forEach((each, i) => {
    const style = styleOf(each, i);
    const sample = sampleAt(each, at);
    if (!sample || (singled ?? style) !== style) return;
    found.set(style, {name: each.name, samples: [...(found.get(style)?.samples ?? []), sample]});
  });
  const textOf = (sample: Sample) =>
    (y.describe ?? y.format)(sample.y) + (sample.margin ? ` ± ${Math.round(sample.margin)}` : '');
  return [...found].map(([style, {name, samples}]) => ({
    name,
    style,
    samples,
    text: samples.map(textOf).join(', '),
  }));
}

export function Chart(props: ChartProps) {
  const {label, series, x, y, height, selected, onSelect} = props;
  const [element, width] = useWidth();
  const [pointed, setPointed] = useState<number>();
  const {plot, xTicks, yTicks, stops} = layOut(props, width);
  const {top, bottom} = plot;
  const [singled, setSingled] = useState<number>();

  const current = pointed ?? selected ?? stops.at(-1) ?? 0;
  const heading = (x.describe ?? x.format)(current);
  const readings = readingsAt(props, current, singled);
  const stopUnder = (event: MouseEvent) => {
    const left = element.current?.getBoundingClientRect().left ?? 0;
    return nearest(stops, (stop) => left + plot.x(stop) - event.clientX);
  };
  const onPointer = (event: PointerEvent) => {
    const stop = stopUnder(event);
    setPointed(stop);
    if (event.buttons === 1 && stop !== undefined) onSelect?.(stop);
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const from = stops.findLastIndex((stop) => stop <= (selected ?? current));
    const stop = stops[indexAfterKey(event, from, stops.length - 1) ?? -1];
    if (stop === undefined) return;
    setPointed(onSelect ? undefined : stop);
    onSelect?.(stop);
  };

  return (
    <div class="chart">
      <div
        ref={element}
        class="plot"
        style={{height}}
        tabIndex={0}
        role="slider"
        aria-label={label}
        aria-valuemin={stops[0]}
        aria-valuemax={stops.at(-1)}
        aria-valuenow={current}
        aria-valuetext={`${heading}: ${readings.map(({name, text}) => `${name} ${text}`).join(', ')}`}
        onPointerMove={onPointer}
        onPointerDown={onPointer}
        onPointerLeave={() => setPointed(undefined)}
        onFocus={() => !onSelect && setPointed(current)}
        onBlur={() => setPointed(undefined)}
        onKeyDown={onKeyDown}
      >
        <svg width={width} height={height} aria-hidden="true">
          {props.under?.(plot)}
          {yTicks.map((tick) => (
            <g key={tick} class="tick" transform={`translate(0,${Math.round(plot.y(tick)) + 0.5})`}>
              <line x1={MARGIN.left} x2={width - MARGIN.right} />
              <text x={MARGIN.left - 8} dy="0.32em" text-anchor="end">
                {y.format(tick)}
              </text>
            </g>
          ))}
          {xTicks.map((tick) => (
            <text key={tick} x={plot.x(tick)} y={height - 4} text-anchor="middle">
              {x.format(tick)}
            </text>
          ))}
          {series.map((each, i) => (
            <g key={i} opacity={singled === undefined || singled === styleOf(each, i) ? 1 : 0.12}>
              <Line series={each} style={styleOf(each, i)} plot={plot} />
            </g>
          ))}
          {props.over?.(plot)}
          {selected !== undefined && (
            <path class="selected" d={`M${plot.x(selected)},${top}V${bottom}`} />
          )}
          {pointed !== undefined && (
            <path class="pointed" d={`M${plot.x(pointed)},${top}V${bottom}`} />
          )}
          {pointed !== undefined &&
            readings.map(({style, samples}) => (
              <g key={style} {...seriesStyle(style)}>
                {samples.map((sample, i) => (
                  <circle key={i} class="dot" cx={plot.x(sample.x)} cy={plot.y(sample.y)} r={4.5} />
                ))}
              </g>
            ))}
        </svg>
        {pointed !== undefined && (
          <div
            class="tooltip"
            style={
              plot.x(pointed) < width / 2
                ? {left: plot.x(pointed) + 10}
                : {right: width - plot.x(pointed) + 10}
            }
          >
            {heading}
            {readings.slice(0, MOST_READINGS).map(({name, style, text}, i) => (
              <div key={i}>
                {series.length > 1 && <Swatch style={style} />}
                <bdi>{name}</bdi> <b>{text}</b>
              </div>
            ))}
            {readings.length > MOST_READINGS &&
              `${readings.length - MOST_READINGS} more: pick one in the legend`}
          </div>
        )}
      </div>
      {series.length > 1 && <Legend series={series} singled={singled} onSingle={setSingled} />}
    </div>
  );
}
