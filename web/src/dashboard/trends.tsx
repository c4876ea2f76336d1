// The small charts.
import {type Axis, Chart, type Series} from '../components/Chart';
import {Card, Pending} from '../components/layout';
import {count, percent, whole} from '../format';
import {AXES, type Measure} from './axes';
import type {Stretch, Trend} from './types';

interface TileProps {
  title: string;
  note: string;
  series: Series[];
  x: Axis;
  y: Axis;
}

const Tile = ({title, note, ...chart}: TileProps) => (
  <Card title={title} note={note} class="third">
    {chart.series[0]?.samples.length ? (
      <Chart label={title} height={chart.series.length > 1 ? 126 : 150} {...chart} />
    ) : (
      <Pending>No data yet</Pending>
    )}
  </Card>
);

const LOSS_AXIS: Axis = {format: (loss) => String(Number(loss.toFixed(3)))};
const RATE_AXIS: Axis = {format: count, covers: [0]};

export function TrainingCharts({history, measure}: {history: Stretch[]; measure: Measure}) {
  const x = AXES[measure];
  const of = (name: string, field: keyof Stretch): Series[] => {
    const samples = history.flatMap((stretch) => {
      const y = stretch[field];
      return y === null ? [] : [{x: stretch[measure], y}];
    });
    return [{name, samples}];
  };
  return (
    <>
      <Tile
        title="Policy loss"
        note="How far its first guess is from the search"
        series={of('Loss', 'policyLoss')}
        x={x}
        y={LOSS_AXIS}
      />
      <Tile
        title="Value loss"
        note="How badly it predicts the winner"
        series={of('Loss', 'valueLoss')}
        x={x}
        y={LOSS_AXIS}
      />
      <Tile
        title="Self-play speed"
        note="Net evaluations a second"
        series={of('Evaluations/s', 'evaluationRate')}
        x={x}
        y={RATE_AXIS}
      />
      <Tile
        title="Training speed"
        note="Samples a second"
        series={of('Samples/s', 'sampleRate')}
        x={x}
        y={RATE_AXIS}
      />
    </>
  );
}

export function GameCharts({trend}: {trend: Trend[]}) {
  const of = (name: string, field: keyof Trend): Series => ({
    name,
    samples: trend.map((sample) => ({x: sample.games, y: sample[field]})),
  });
  return (
    <>
      <Tile
        title="Game length"
        note="Moves a game, against games played"
        series={[of('Moves', 'length')]}
        x={AXES.games}
        y={{format: whole, covers: [0]}}
      />
      <Tile
        title="Wins by colour"
        note="Share of games, against games played"
        series={[of('Black', 'black'), of('White', 'white')]}
        x={AXES.games}
        y={{format: percent, covers: [0, 1], step: () => 0.5}}
      />
    </>
  );
}
