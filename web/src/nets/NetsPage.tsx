import {Card} from '../components/layout';
import {complain} from '../components/toasts';
import {MoreNets} from '../host';
import {call} from '../transport';
import type {NetList} from '../types';
import {NetChoice, useNets} from './choice';

export function NetsPage() {
  const {data: nets, refresh} = useNets();
  if (!nets) return null;
  const choose = (id: string) =>
    void refresh(() => call<NetList>('nets/choose', {id})).catch(complain);
  return (
    <div class="column">
      <Card
        title="Your net"
        note="It analyses your games, gives hints and teaches. A larger one judges better, and takes longer."
      >
        <NetChoice nets={nets} value={nets.chosen} onChange={choose} />
      </Card>
      <MoreNets nets={nets} onChoose={choose} />
    </div>
  );
}
