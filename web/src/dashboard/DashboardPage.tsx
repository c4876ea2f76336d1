// One run, or all that the directory holds.
import {useContext} from 'preact/hooks';
import {type AppInfo, address, usePolled} from '../server';
import {Comparison} from './Comparison';
import {EndingContext} from './ending';
import {RunPage} from './RunPage';
import type {Listing} from './types';

const NoRun = ({hasDirectory}: AppInfo) => (
  <section class="card welcome">
    <h1>{hasDirectory ? 'No run here yet' : 'No run is open'}</h1>
    <p>
      {hasDirectory
        ? 'This page fills in as soon as a run starts in this directory.'
        : 'The dashboard shows a net as it learns: its rating, its openings and its games.'}
    </p>
    <dl>
      <dt>Start a run</dt>
      <dd>
        <code>kiai train runs/9x9 --size 9</code>
      </dd>
      <dt>Open a run, an experiment or a folder of them</dt>
      <dd>
        <code>kiai ui runs/9x9</code>
      </dd>
    </dl>
  </section>
);

function Directory({app, run}: {app: AppInfo; run: string | null}) {
  const {data} = usePolled<Listing>(address('runs'), 3);
  const listing = useContext(EndingContext)?.listing ?? data;
  if (!listing) return null;
  const {title, runs, experiments} = listing;
  const isOneRun = runs.length === 1 && experiments.length === 0;
  const name = run ?? (isOneRun ? runs[0]?.name : undefined);
  if (name !== undefined) {
    return (
      <RunPage
        key={name}
        run={name}
        title={runs.find((each) => each.name === name)?.title || name || title}
        hasOthers={!isOneRun}
        canPlay={app.canSearch}
        site={app.site}
      />
    );
  }
  return runs.length + experiments.length > 0 ? <Comparison {...listing} /> : <NoRun {...app} />;
}

export const DashboardPage = (props: {app: AppInfo; run: string | null}) =>
  props.app.hasDirectory ? <Directory {...props} /> : <NoRun {...props.app} />;
