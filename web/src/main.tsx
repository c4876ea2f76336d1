import '@sabaki/shudan/css/goban.css';
import './styles/base.css';
import './styles/board.css';
import './styles/chart.css';
import './styles/dashboard.css';
import './styles/game.css';

import {render} from 'preact';
import {useEffect, useState} from 'preact/hooks';
import {type AppInfo, address} from './api';
import {Notice} from './components/layout';
import {DashboardPage} from './dashboard/DashboardPage';
import {EndingContext, useEnding} from './dashboard/ending';
import type {Ending} from './dashboard/types';
import {usePolled, useWindowEvent} from './hooks';
import {PlayPage} from './play/PlayPage';
import {ReviewPage} from './review/ReviewPage';

const TITLES = {dashboard: 'Dashboard', play: 'Play', review: 'Review'};
type Page = keyof typeof TITLES;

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

function App() {
  const [hash, setHash] = useState(location.hash);
  useWindowEvent('hashchange', () => setHash(location.hash));
  const {data: app, error} = usePolled<AppInfo>(address('app'), 5, hash);
  const ending = useEnding(app?.launch);

  const [wanted, search] = hash.slice(1).split('?');
  const query = new URLSearchParams(search);
  const pages: Page[] = app?.canSearch ? ['dashboard', 'play', 'review'] : ['dashboard'];
  const home = app?.canSearch && !app.hasDirectory ? 'play' : 'dashboard';
  const page = pages.find((name) => name === wanted) ?? home;
  useEffect(() => {
    document.title = `${TITLES[page]} · kiai`;
  }, [page]);

  return (
    <>
      <header class="top">
        <span class="brand">kiai</span>
        <nav aria-label="Pages">
          {pages.map((name) => (
            <a key={name} href={`#${name}`} aria-current={name === page ? 'page' : undefined}>
              {TITLES[name]}
            </a>
          ))}
        </nav>
      </header>
      <main>
        {(error ?? ending) && <Gone command={app?.command} ending={ending} />}
        {app && page === 'dashboard' && (
          <EndingContext.Provider value={ending}>
            <DashboardPage app={app} run={query.get('run')} />
          </EndingContext.Provider>
        )}
        {app && page === 'play' && <PlayPage app={app} offeredNet={query.get('net')} />}
        {app && page === 'review' && <ReviewPage app={app} />}
      </main>
    </>
  );
}

render(<App />, document.body);
