// Takes a net from a file, or from the address that a hosted run's link offers.
import {useRef, useState} from 'preact/hooks';
import {messageOf} from '../src/api';
import {Action, Card, Notice} from '../src/components/layout';
import {complain} from '../src/components/toasts';
import {counted} from '../src/format';
import {go, useRoute} from '../src/route';
import type {NetList} from '../src/types';
import {useSignal} from './signal';
import {engineStatus} from './tabs';
import {answerTo} from './transport';

interface Picked {
  id: string;
  isStored: boolean;
}

function offerIn(query: URLSearchParams) {
  try {
    const address = new URL(query.get('offer') ?? '');
    return /^https?:$/.test(address.protocol) && {address, name: query.get('name') || 'net'};
  } catch {
    return false;
  }
}

async function download({address, name}: {address: URL; name: string}) {
  const response = await fetch(address, {credentials: 'omit'}).catch(() => undefined);
  if (!response?.ok) throw new Error(`${address.host} does not hand out that net`);
  return new File([await response.blob()], name);
}

export function NetPicker({nets, onChoose}: {nets: NetList; onChoose: (id: string) => void}) {
  const offer = offerIn(useRoute().query);
  const {threads} = useSignal(engineStatus);
  const [builtIn, picked] = nets.choices;
  const input = useRef<HTMLInputElement>(null);
  const [isBusy, setIsBusy] = useState(false);
  const [problem, setProblem] = useState('');

  async function pick(file: File | Promise<File>, isOffered = false) {
    setIsBusy(true);
    setProblem('');
    try {
      const {id, isStored} = await answerTo<Picked>({kind: 'pickNet', file: await file});
      // A run's net may be weak. It is there to play against, and must not judge the user's games.
      if (isOffered) return go('play', {net: id});
      onChoose(id);
      if (!isStored) setProblem('There is no room to store that net, so it lasts for this visit.');
    } catch (error) {
      setProblem(messageOf(error));
    }
    setIsBusy(false);
  }
  const remove = () =>
    void answerTo({kind: 'removeNet'}).then(() => onChoose(builtIn?.id ?? ''), complain);
  const onChange = ({currentTarget}: {currentTarget: HTMLInputElement}) => {
    if (currentTarget.files?.[0]) void pick(currentTarget.files[0]);
    currentTarget.value = '';
  };

  return (
    <Card
      title="Another net"
      note="A file of kiai's, KataGo's or Leela Zero's. It stays on this device, and replaces the last one that you added."
      class="stack"
    >
      {offer && (
        <div class="callout" role="note">
          <span>
            This link offers <bdi>{offer.name}</bdi>, from {offer.address.host}.
          </span>
          <Action class="primary" isOff={isBusy} onClick={() => void pick(download(offer), true)}>
            Get it and play
          </Action>
        </div>
      )}
      <div class="buttons">
        <Action isOff={isBusy} onClick={() => input.current?.click()}>
          {isBusy ? 'Loading the net…' : 'Choose a file'}
        </Action>
        {picked && (
          <Action onClick={remove}>
            Remove <bdi>{picked.name}</bdi>
          </Action>
        )}
      </div>
      <input ref={input} type="file" aria-label="Net file" hidden onChange={onChange} />
      {problem && <Notice>{problem}</Notice>}
      {threads && (
        <p class="note">In this browser kiai searches with {counted(threads, 'thread')}.</p>
      )}
    </Card>
  );
}
