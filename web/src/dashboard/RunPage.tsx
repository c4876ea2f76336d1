import {useContext} from 'preact/hooks';
import {Chart} from '../components/Chart';
import {Card, Notice, Pending} from '../components/layout';
import {count, duration, signed} from '../format';
import {useStored} from '../hooks';
import {address, usePolled} from '../server';
import {AXES, ELO_AXIS, type Measure, MeasureChoice} from './axes';
import {EndingContext} from './ending';
import {EventList, EventMarks} from './events';
import {Contributors, HostedMatches} from './hosted';
import {Joining} from './Joining';
import {Openings} from './Openings';
import {RecentGames} from './RecentGames';
import {SiteOffer} from './SiteOffer';
import {Status} from './Status';
import {Matches, Nets} from './tables';
import {GameCharts, TrainingCharts} from './trends';
import type {Games, Overview} from './types';

function Figures({state, ratings, games, rows, steps, nets, seconds, history, host}: Overview) {
  // The first net's rating is 0 by definition.
  const rating = ratings.findLast(({number}) => number > 0);
  const speed = state === 'training' ? history.at(-1)?.evaluationRate : undefined;
  const figures = [
    [
      'Elo',
      rating ? signed(rating.elo) : '–',
      rating ? `± ${Math.round(rating.margin)}, net ${rating.number}` : 'not rated yet',
    ],
    [
      'Games',
      count(games),
      host?.purged
        ? `${count(games - host.purged)} kept, ${count(host.purged)} purged`
        : `${count(rows)} training rows`,
    ],
    ['Steps', count(steps), `${count(nets)} ${nets === 1 ? 'net' : 'nets'}`],
    ['Time', duration(seconds), speed ? `${count(speed)} evaluations/s` : 'of training'],
  ];
  return (
    <dl class="figures">
      {figures.map(([name, value, detail]) => (
        <div key={name} class="card">
          <dt>{name}</dt>
          <dd>
            <b>{value}</b>
            <span class="note">{detail}</span>
          </dd>
        </div>
      ))}
    </dl>
  );
}

interface RunPageProps {
  run: string;
  title: string;
  hasOthers: boolean;
  canPlay: boolean;
  site: string | null;
}

export function RunPage({run, title, hasOthers, canPlay, site}: RunPageProps) {
  const {data, error} = usePolled<Overview>(address('run', {run}), 2);
  const polledGames = usePolled<Games>(address('run/games', {run}), 5);
  const ending = useContext(EndingContext);
  const {overview, games} = ending ?? {overview: data, games: polledGames.data};
  // Without a server, there is no knowing whether a run still trains.
  const isStateKnown = ending ? ending.overview.state !== 'training' : !error;
  const [measure, setMeasure] = useStored<Measure>('kiai.measure.1', 'games');
  const samples =
    overview?.ratings.map((net) => ({x: net[measure], y: net.elo, margin: net.margin})) ?? [];
  const levels =
    overview?.references.flatMap(({name, elo}) =>
      elo === null ? [] : [{name, samples: samples.map(({x}) => ({x, y: elo}))}],
    ) ?? [];
  return (
    <>
      <div class="heading">
        {hasOthers && <a href="#dashboard">All runs</a>}
        <h1>{title}</h1>
        {overview && isStateKnown && <Status {...overview} />}
        {site && !ending && <SiteOffer site={site} run={run} title={title} />}
      </div>
      {!ending && !!error?.status && <Notice>{error.message}</Notice>}
      {overview?.notices.map((notice) => (
        <Notice key={notice}>{notice}</Notice>
      ))}
      {overview && (
        <div class="tiles">
          <Figures {...overview} />
          {overview.host?.is_hosted && <Joining {...overview.host} run={run} />}
          <Card
            title="Strength"
            note="Elo above the first net, with its 95% interval"
            tools={<MeasureChoice value={measure} onChange={setMeasure} />}
            class="full"
          >
            {samples.length > 1 ? (
              <Chart
                label="Elo"
                series={[{name: 'Elo', samples}, ...levels]}
                x={{
                  ...AXES[measure],
                  covers: [0, ...overview.events.map((event) => event[measure])],
                }}
                y={ELO_AXIS}
                height={260}
                under={(plot) => (
                  <EventMarks events={overview.events} measure={measure} plot={plot} />
                )}
              />
            ) : (
              <Pending>The chart starts after the first rating match.</Pending>
            )}
            {overview.comparisons.length > 0 && (
              <p class="note">{overview.comparisons.join(' ')}</p>
            )}
            <EventList events={overview.events} />
          </Card>
          <Openings run={run} />
          <TrainingCharts history={overview.history} measure={measure} />
          <GameCharts trend={games?.trend ?? []} />
          <RecentGames run={run} recent={games?.recent ?? []} />
          <Nets run={run} canPlay={canPlay} />
          {overview.host ? (
            <HostedMatches {...overview.host} references={overview.references} />
          ) : (
            <Matches {...overview} />
          )}
          {overview.host && <Contributors {...overview.host} />}
        </div>
      )}
    </>
  );
}
