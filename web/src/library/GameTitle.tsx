import {Stone} from '../components/layout';
import type {ListedGame} from '../types';

export function GameTitle({black, white}: Pick<ListedGame, 'black' | 'white'>) {
  if (!black.name && !white.name) return <span class="names">Untitled</span>;
  return (
    <span class="names">
      {[black, white].map(({name, rank}, side) => (
        <span key={side}>
          <Stone color={side === 0 ? 1 : -1} />{' '}
          <bdi>{name || (side === 0 ? 'Black' : 'White')}</bdi>{' '}
          {rank && <bdi class="note">{rank}</bdi>}{' '}
        </span>
      ))}
    </span>
  );
}
