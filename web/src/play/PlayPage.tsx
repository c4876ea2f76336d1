// A game against kiai: the one in the address, or else the one that is under way, or a new one.
import {useRepeated} from '../hooks';
import {useNets} from '../nets/choice';
import {rewrite} from '../route';
import {call} from '../transport';
import {MatchView} from './MatchView';
import {NewGame} from './NewGame';

function Lobby({offeredNet}: {offeredNet: string | null}) {
  const {data: nets} = useNets();
  return nets && <NewGame nets={nets} offeredNet={offeredNet} />;
}

export function PlayPage({query}: {query: URLSearchParams}) {
  const isDecided = query.has('id') || query.has('new') || query.has('net');
  async function findCurrent() {
    const id = await call<string | null>('match/current');
    if (id && ['', '#play'].includes(location.hash)) rewrite('play', {id});
    return id;
  }
  const {data: current} = useRepeated(isDecided ? undefined : findCurrent, [], () => Infinity);
  const id = query.get('id') ?? current;
  if (id) return <MatchView id={id} />;
  return (isDecided || current === null) && <Lobby offeredNet={query.get('net')} />;
}
