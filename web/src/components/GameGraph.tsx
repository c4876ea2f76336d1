// Who leads along a game: Black above the middle, and White below.
import {useId} from 'preact/hooks';
import {lead, percent} from '../format';
import {type Axis, Chart, type Plot, pathOf} from './Chart';
import {roundStep} from './scale';

interface GraphProps {
  /** By turn, from Black's view. Those that are not known are left out. */
  values: (number | null | undefined)[];
  last: number;
  turn: number;
  /** Turns to mark. */
  flagged?: number[];
  onSelect: (turn: number) => void;
}

const HEIGHT = 118;

function GameGraph(props: GraphProps & {name: string; even: number; axis: Axis}) {
  const {values, last, turn, flagged = [], onSelect, name, even, axis} = props;
  const id = useId();
  const samples = values.flatMap((y, x) => (typeof y === 'number' ? [{x, y}] : []));
  const ends = [samples.at(-1), samples[0]].map((sample) => ({x: sample?.x ?? 0, y: even}));
  const areas = (plot: Plot) => (
    <>
      <clipPath id={id}>
        <path d={pathOf([...samples, ...ends], plot)} />
      </clipPath>
      <g clip-path={`url(#${id})`}>
        <rect class="black-leads" width="100%" height={plot.y(even)} />
        <rect class="white-leads" width="100%" y={plot.y(even)} height="100%" />
      </g>
    </>
  );
  const flags = (plot: Plot) =>
    flagged.map((x) => (
      <path
        key={x}
        class="flag"
        d={`M${plot.x(x)},${plot.y(values[x] ?? even) - 5}l5,5l-5,5l-5,-5Z`}
      />
    ));
  return (
    <Chart
      label={name}
      series={[{name, samples}]}
      x={{format: String, describe: (move) => `Move ${move}`, covers: [0, last]}}
      y={axis}
      height={HEIGHT}
      selected={turn}
      onSelect={onSelect}
      under={areas}
      over={flags}
    />
  );
}

export const WinRateGraph = (props: GraphProps) => (
  <GameGraph
    {...props}
    name="Black's win rate"
    even={0.5}
    axis={{format: percent, covers: [0, 1], step: () => 0.5}}
  />
);

export function ScoreGraph(props: GraphProps) {
  const widest = props.values.reduce<number>((most, y) => Math.max(most, Math.abs(y ?? 0)), 5);
  const step = roundStep(widest / 5);
  const reach = step * Math.ceil(widest / step);
  const axis: Axis = {
    format: (points) => lead(points, 0),
    describe: lead,
    covers: [-reach, reach],
    step: () => reach,
  };
  return <GameGraph {...props} name="Score" even={0} axis={axis} />;
}
