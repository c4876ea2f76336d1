// What a visitor needs to know to help a hosted run, and how much they have helped.
import {useState} from 'preact/hooks';
import {Card, Field, Segments} from '../components/layout';
import {counted} from '../format';
import {useStored} from '../hooks';
import {address, usePolled} from '../server';
import type {Contributor, Host} from './types';

type System = 'linux' | 'windows';

const SYSTEMS: Record<System, {steps: string; program: string; quote: (word: string) => string}> = {
  linux: {
    steps: "Unpack kiai's archive for Linux, open a terminal in its folder, and run:",
    program: 'bin/kiai',
    quote: (word) => `'${word.replaceAll("'", `'\\''`)}'`,
  },
  windows: {
    steps: "Unpack kiai's zip for Windows, open PowerShell in its folder, and run:",
    program: 'bin\\kiai',
    // PowerShell takes curly quotes for plain ones.
    quote: (word) => `'${word.replace(/['\u2018-\u201b]/g, '$&$&')}'`,
  },
};

const STANDINGS: Record<Contributor['standing'], string> = {
  new: 'Your games are still being checked, and some may wait until then.',
  good: 'Thank you.',
  quarantined: 'Your games are now refused; talk to the host.',
  revoked: 'The host has ended your part in the run.',
};

function OwnWork({run, name}: {run: string; name: string}) {
  const {data} = usePolled<Contributor | null>(address('run/contributor', {run, name}), 5);
  if (!data) return <p class="note">Nobody has this name yet.</p>;
  return (
    <p role="status">
      <bdi>{data.name}</bdi> has sent {counted(data.games, 'game')}. {STANDINGS[data.standing]}
    </p>
  );
}

export function Joining({run, board, join, contact}: Host & {run: string}) {
  const [name, setName] = useStored('kiai.volunteer.1', '');
  const [system, setSystem] = useState<System>(
    navigator.userAgent.includes('Windows') ? 'windows' : 'linux',
  );
  const {steps, program, quote} = SYSTEMS[system];
  const words = join ? `${quote(join)} --name ${quote(name.trim() || 'NAME')}` : 'invite.txt';
  return (
    <Card
      title="Help this run"
      class="full stack"
      tools={
        <Segments
          label="Your system"
          value={system}
          options={[
            ['linux', 'Linux'],
            ['windows', 'Windows'],
          ]}
          onChange={setSystem}
        />
      }
    >
      <p>
        A net is teaching itself Go on {board.replace('x', '×')}, by playing against itself.
        Volunteers' computers play the games, with or without a graphics card, and can stop at any
        time. {join ? 'Anyone may join.' : 'Ask the host for an invite, and save it as invite.txt.'}
      </p>
      <Field label="Your public name">
        <input
          value={name}
          maxLength={80}
          onInput={({currentTarget}) => setName(currentTarget.value)}
        />
      </Field>
      {name.trim() && <OwnWork run={run} name={name.trim()} />}
      <p>{steps}</p>
      <code class="command">{`${program} contribute ${words}`}</code>
      <p class="note">
        There is no version for Macs or phones.{' '}
        {contact && (
          <>
            The host: <bdi>{contact}</bdi>
          </>
        )}
      </p>
    </Card>
  );
}
