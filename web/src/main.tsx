import '@sabaki/shudan/css/goban.css';
import './styles/base.css';
import './styles/board.css';
import './styles/chart.css';
import './styles/dashboard.css';
import './styles/game.css';
import './styles/library.css';
import './styles/study.css';

import {type ComponentChildren, render} from 'preact';
import {useEffect} from 'preact/hooks';
import {Toasts} from './components/toasts';
import {useHost} from './host';
import {useAnswer} from './hooks';
import {DrillPage} from './learn/DrillPage';
import {LearnPage} from './learn/LearnPage';
import {useDroppedGames} from './library/adding';
import {adoptFirstRelease} from './library/firstRelease';
import {LibraryPage} from './library/LibraryPage';
import {ignoreSecondClicks, keepFocus} from './manners';
import {NetsPage} from './nets/NetsPage';
import {PlayPage} from './play/PlayPage';
import {useRoute} from './route';
import {StudyPage} from './study/StudyPage';

type View = (props: {query: URLSearchParams}) => ComponentChildren;

const TITLES = {
  play: 'Play',
  library: 'Library',
  learn: 'Learn',
  nets: 'Nets',
  dashboard: 'Dashboard',
};
type Section = keyof typeof TITLES;

const PAGES = new Map<string, [Section, View]>([
  ['play', ['play', PlayPage]],
  ['library', ['library', LibraryPage]],
  ['game', ['library', StudyPage]],
  ['learn', ['learn', LearnPage]],
  ['drill', ['learn', DrillPage]],
  ['nets', ['nets', NetsPage]],
]);

function AppPages({View, query, visit}: {View?: View; query: URLSearchParams; visit: number}) {
  useDroppedGames();
  const adopted = useAnswer(adoptFirstRelease, []);
  return adopted.answer && View && <View key={visit} query={query} />;
}

function App() {
  const {page, query, visit} = useRoute();
  const host = useHost(page);
  const atDashboard = page === 'dashboard' || (host.showsRun && !PAGES.has(page));
  const showsDashboard = !!host.dashboard && (atDashboard || !host.hasApp);
  const [section, View] = showsDashboard
    ? ['dashboard' as const]
    : (PAGES.get(page) ?? ['play', PlayPage]);
  const sections = (Object.keys(TITLES) as Section[]).filter((name) =>
    name === 'dashboard' ? host.dashboard : host.hasApp,
  );
  useEffect(() => {
    document.title = `${TITLES[section]} · kiai`;
  }, [section]);

  return (
    <>
      <header class="top">
        <span class="brand">
          <span>kiai</span>
        </span>
        <nav aria-label="Pages">
          {sections.map((name) => (
            <a key={name} href={`#${name}`} aria-current={name === section ? 'page' : undefined}>
              {TITLES[name]}
            </a>
          ))}
        </nav>
      </header>
      <main>
        {host.notice}
        {showsDashboard && host.dashboard?.(query)}
        {host.hasApp && <AppPages View={View} query={query} visit={visit} />}
      </main>
      <Toasts visit={visit} />
    </>
  );
}

ignoreSecondClicks();
keepFocus();
render(<App />, document.body);
