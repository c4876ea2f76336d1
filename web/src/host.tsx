// What the pages show only because a kiai on this machine serves them.
import type {ComponentChildren} from 'preact';
import {Notice} from './components/layout';
import {DashboardPage} from './dashboard/DashboardPage';
import {EndingContext, useEnding} from './dashboard/ending';
import type {Ending} from './dashboard/types';
import {type AppInfo, address, usePolled} from './server';

export {PublishedNets as MoreNets} from './nets/PublishedNets';

export interface Host {
  /** Whether the app's calls are there. Undefined until that is known. */
  hasApp?: boolean;
  /** Whether it opens at the dashboard. */
  showsRun: boolean;
  /** For the top of every page. */
  notice?: ComponentChildren;
  dashboard?: (query: URLSearchParams) => ComponentChildren;
}

function Gone({command, ending}: {command?: string | null; ending?: Ending}) {
  const state = ending?.overview.state;
  let news = 'kiai has ended, or cannot be reached.';
  if (state === 'finished') news = 'The run has finished, and kiai has ended.';
  if (state === 'stopped') news = 'The run has stopped, and kiai has ended.';
  return (
    <Notice>
      {news}{' '}
      {command ? (
        <>
          To open it again, run <code class="command">{command}</code>
        </>
      ) : (
        'This page comes back when it does.'
      )}
    </Notice>
  );
}

/** `occasion` changes with the page. */
export function useHost(occasion: string): Host {
  const {data: app, error} = usePolled<AppInfo>(address('app'), 3, occasion);
  const ending = useEnding(app?.launch);
  let notice = (error ?? ending) && <Gone command={app?.command} ending={ending} />;
  if (error?.status === 403) {
    notice = (
      <Notice>
        Open the address that kiai printed when it started. It holds a token, which keeps other
        users of this machine out.
      </Notice>
    );
  }
  return {
    hasApp: app?.canSearch,
    showsRun: !!app?.hasDirectory,
    notice,
    dashboard:
      app &&
      ((query) => (
        <EndingContext.Provider value={ending}>
          <DashboardPage app={app} run={query.get('run')} />
        </EndingContext.Provider>
      )),
  };
}

/** Tells where the games are kept. */
export const LibraryNote = ({folder}: {folder: string}) => (
  <p class="note">
    Each game is an SGF file in <code class="command">{folder}</code>
  </p>
);
