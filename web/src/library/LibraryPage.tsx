// Every game that was played, opened or edited.
import {useState} from 'preact/hooks';
import {ApiError, messageOf, sentence} from '../api';
import {Action, Card, Field, Notice, Pending, Select} from '../components/layout';
import {complain, offerUndo} from '../components/toasts';
import {counted, whole} from '../format';
import {LibraryNote} from '../host';
import {useRepeated} from '../hooks';
import {link, rewrite} from '../route';
import {call} from '../transport';
import type {ListedGame} from '../types';
import {Adder, Picker} from './Adder';
import {GameTitle} from './GameTitle';
import {exportGames} from './saving';

interface Listing {
  games: ListedGame[];
  found: number;
  all: number;
  pageSize: number;
  unread: number;
  folder: string;
}

type Search = Record<'words' | 'from' | 'to' | 'result', string> & {first: number};

const RESULTS: [string, string][] = [
  ['', 'Any'],
  ['black', 'Black won'],
  ['white', 'White won'],
  ['other', 'Draw or none'],
];
const PLAYERS_RESULTS: [string, string][] = [
  ['won', 'This player won'],
  ['lost', 'This player lost'],
];

function Filters({search, onChange}: {search: Search; onChange: (part: Partial<Search>) => void}) {
  const hasPlayer =
    search.words.trim() !== '' || PLAYERS_RESULTS.some(([name]) => name === search.result);
  const input = (name: 'words' | 'from' | 'to', type: 'search' | 'date') => (
    <input
      type={type}
      value={search[name]}
      onInput={(event) => onChange({[name]: event.currentTarget.value})}
    />
  );
  return (
    <div class="filters" role="search">
      <Field label="Player or event">{input('words', 'search')}</Field>
      <Select
        label="Result"
        value={search.result}
        options={hasPlayer ? [...RESULTS, ...PLAYERS_RESULTS] : RESULTS}
        onChange={(result) => onChange({result})}
      />
      <Field label="From">{input('from', 'date')}</Field>
      <Field label="To">{input('to', 'date')}</Field>
    </div>
  );
}

function Row({game, onDelete}: {game: ListedGame; onDelete: () => void}) {
  const {id, fault} = game;
  const facts = [game.day, `${game.width}×${game.height}`, counted(game.moves, 'move'), game.event];
  return (
    <li>
      <a class="what" href={link(game.isOpenMatch ? 'play' : 'game', {id})}>
        {fault ? <bdi>{id}</bdi> : <GameTitle {...game} />}
        <span class="note line-text">
          {fault ? sentence(fault) : facts.filter(Boolean).join(' · ')}
        </span>
      </a>
      {game.isOpenMatch && <span class="tag best">to finish</span>}
      {game.isReviewed && <span class="tag wide-only">analysed</span>}
      <bdi class="result line-text">{game.result}</bdi>
      <button
        type="button"
        class="quiet icon"
        aria-label="Delete"
        title="Delete"
        onClick={onDelete}
      >
        <svg viewBox="0 0 16 16" aria-hidden="true">
          <path d="M3 4.5h10M6.5 4V2.5h3V4M4.5 5l.5 8.5h6l.5-8.5" />
        </svg>
      </button>
    </li>
  );
}

function Pager({
  listing,
  first,
  onChange,
}: {
  listing: Listing;
  first: number;
  onChange: (first: number) => void;
}) {
  const {found, pageSize} = listing;
  if (first === 0 && found <= pageSize) return null;
  return (
    <div class="pager">
      <Action isOff={first === 0} onClick={() => onChange(Math.max(first - pageSize, 0))}>
        Newer
      </Action>
      <span class="note">
        {whole(Math.min(first + 1, found))} to {whole(Math.min(first + pageSize, found))}
      </span>
      <Action isOff={first + pageSize >= found} onClick={() => onChange(first + pageSize)}>
        Older
      </Action>
    </div>
  );
}

export function LibraryPage({query}: {query: URLSearchParams}) {
  const given = (name: string) => query.get(name) ?? '';
  const [search, setSearch] = useState<Search>({
    words: given('words'),
    from: given('from'),
    to: given('to'),
    result: given('result'),
    first: Number(given('first')) || 0,
  });
  const change = (part: Partial<Search>) => {
    const next = {...search, first: 0, ...part};
    setSearch(next);
    rewrite('library', {...next, first: next.first || undefined});
  };
  const {
    data: listing,
    error,
    refresh,
  } = useRepeated(
    () => call<Listing>('library/list', search),
    [search],
    (now) => (now?.unread ? 0 : 1),
  );
  const problem = error instanceof ApiError && ![0, 403].includes(error.status) && (
    <Notice>{messageOf(error)}</Notice>
  );
  if (!listing) return problem;

  async function remove(id: string) {
    await call('library/remove', {id});
    offerUndo('The game is deleted.', () => call('library/restore', {id}).then(() => refresh()));
    await refresh();
  }
  if (listing.all + listing.unread === 0) {
    return (
      <section class="card welcome">
        <h1>Your library is empty</h1>
        <p>
          Every game that you play, open or edit is kept here, with its variations and its analysis.
        </p>
        <Adder />
        <LibraryNote folder={listing.folder} />
      </section>
    );
  }
  const isAll = listing.found === listing.all;
  return (
    <div class="library">
      <Card
        title={
          isAll
            ? counted(listing.all, 'game')
            : `${whole(listing.found)} of ${counted(listing.all, 'game')}`
        }
        note={listing.unread > 0 ? `Reading ${whole(listing.unread)} more…` : undefined}
        class="stack"
        tools={
          <div class="buttons">
            <Picker label="Add" class="narrow-only" />{' '}
            <Action
              isOff={listing.found === 0}
              onClick={() => void exportGames(search).catch(complain)}
            >
              {isAll ? 'Export all' : 'Export these'}
            </Action>
          </div>
        }
      >
        {problem}
        <Filters search={search} onChange={change} />
        {listing.found === 0 && <Pending>No game fits this search.</Pending>}
        <ul class="rows" aria-label="Games">
          {listing.games.map((game) => (
            <Row key={game.id} game={game} onDelete={() => void remove(game.id).catch(complain)} />
          ))}
        </ul>
        <Pager listing={listing} first={search.first} onChange={(first) => change({first})} />
      </Card>
      <Card title="Add games" class="stack">
        <Adder />
        <LibraryNote folder={listing.folder} />
      </Card>
    </div>
  );
}
