// Several runs side by side, and what experiments made of them.
import {Chart, type Series} from '../components/Chart';
import {Card, Pending, Table} from '../components/layout';
import {scale} from '../components/scale';
import {count, duration, interval} from '../format';
import {useStored} from '../hooks';
import {AXES, ELO_AXIS, type Measure, MeasureChoice} from './axes';
import {Status} from './Status';
import type {Experiment, Listing} from './types';

function Gains({name, variants}: Experiment) {
  const reach = Math.max(1, ...variants.flatMap(({gain}) => (gain ? [-gain.low, gain.high] : [])));
  const x = scale([-reach, reach], [6, 214]);
  return (
    <Card
      title={name ? `Experiment ${name}` : 'Experiment'}
      note="Elo gain over the baseline, rated in one pool, with its 95% interval"
      class="full"
    >
      <Table columns={['Variant', '', 'Elo gain', 'Result', 'Seeds']}>
        {variants.map(({name, changes, gain, result, runs}) => (
          <tr key={name}>
            <td class="name">
              <bdi>{name}</bdi>
              <div class="note">
                {Object.entries(changes)
                  .map((change) => change.join(' = '))
                  .join(', ')}
              </div>
            </td>
            <td>
              <svg class="gain series-0" width="220" height="24" aria-hidden="true">
                <path class="pointed" d={`M${x(0)},0V24`} />
                {gain && <path class="line" d={`M${x(gain.low)},12H${x(gain.high)}`} />}
                {runs.length > 0 && <circle class="dot" cx={x(gain?.elo ?? 0)} cy="12" r="5" />}
              </svg>
            </td>
            <td>{gain ? interval(gain.elo, gain.high - gain.elo) : '–'}</td>
            <td>{result}</td>
            <td>{runs.length}</td>
          </tr>
        ))}
      </Table>
    </Card>
  );
}

function Curves({runs}: Pick<Listing, 'runs'>) {
  const [measure, setMeasure] = useStored<Measure>('kiai.measure.1', 'games');
  const groups = [...new Set(runs.map(({group}) => group))];
  const series = runs.map(({group, summary}): Series => ({
    name: group,
    style: groups.indexOf(group),
    samples: summary?.ratings.map((net) => ({x: net[measure], y: net.elo})) ?? [],
  }));
  return (
    <Card
      title="Strength"
      note="Elo above each run's own first net. Only a match or an experiment compares runs exactly"
      tools={<MeasureChoice value={measure} onChange={setMeasure} />}
      class="full"
    >
      {series.some(({samples}) => samples.length > 1) ? (
        <Chart label="Elo" series={series} x={AXES[measure]} y={ELO_AXIS} height={300} />
      ) : (
        <Pending>The chart starts after the first rating match.</Pending>
      )}
    </Card>
  );
}

const Runs = ({runs}: Pick<Listing, 'runs'>) => (
  <Card title="Runs" class="full">
    <Table columns={['Run', 'State', 'Elo', 'Games', 'Steps', 'Time']}>
      {runs.map(({name, title, summary}) => {
        const rating = summary?.ratings.at(-1);
        return (
          <tr key={name}>
            <td class="name">
              <a href={`#dashboard?${new URLSearchParams({run: name})}`}>
                <bdi>{title}</bdi>
              </a>
            </td>
            <td>{summary ? <Status {...summary} /> : 'Unreadable'}</td>
            <td>{rating ? interval(rating.elo, rating.margin) : '–'}</td>
            <td>{summary ? count(summary.games) : '–'}</td>
            <td>{summary ? count(summary.steps) : '–'}</td>
            <td>{summary ? duration(summary.seconds) : '–'}</td>
          </tr>
        );
      })}
    </Table>
  </Card>
);

export const Comparison = ({title, runs, experiments}: Listing) => (
  <>
    <div class="heading">
      <h1>{title}</h1>
      <span class="status">
        {runs.length} {runs.length === 1 ? 'run' : 'runs'}
      </span>
    </div>
    <div class="tiles">
      {experiments.map((experiment) => (
        <Gains key={experiment.name} {...experiment} />
      ))}
      {runs.length > 0 && <Curves runs={runs} />}
      {runs.length > 0 && <Runs runs={runs} />}
    </div>
  </>
);
