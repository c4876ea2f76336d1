// Progress is measured in games or in time.
import type {Axis} from '../components/Chart';
import {Segments} from '../components/layout';
import {clockStep} from '../components/scale';
import {count, duration, signed, whole} from '../format';

export type Measure = 'games' | 'seconds';

export const AXES: Record<Measure, Axis> = {
  games: {format: count, describe: (games) => `After ${whole(games)} games`, covers: [0]},
  seconds: {
    format: duration,
    describe: (seconds) => `After ${duration(seconds)}`,
    step: clockStep,
    covers: [0],
  },
};

export const ELO_AXIS: Axis = {
  format: (elo) => signed(elo).replace('+', ''),
  describe: signed,
  covers: [0, 20],
};

export const MeasureChoice = (props: {value: Measure; onChange: (measure: Measure) => void}) => (
  <Segments
    label="Plot against"
    options={[
      ['games', 'Games'],
      ['seconds', 'Time'],
    ]}
    {...props}
  />
);
