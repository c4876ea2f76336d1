// The parts of the column beside a game against kiai.
import {useState} from 'preact/hooks';
import {sentence} from '../api';
import {Action, Notice, Stone, Table} from '../components/layout';
import {duration} from '../format';
import {NetChoice, useNets} from '../nets/choice';
import type {Act, Clock, Count, Match} from './match';

function ClockFace({clock}: {clock: Clock}) {
  const {seconds, periods, periodSeconds, isOvertime} = clock;
  const overtime = isOvertime ? `${periods} left` : `+ ${periods} × ${periodSeconds} s`;
  return (
    <span
      class={seconds <= 10 && (isOvertime || periods === 0) ? 'clock short' : 'clock'}
      role="timer"
    >
      {duration(Math.ceil(seconds))} {periodSeconds > 0 && <span class="note">{overtime}</span>}
    </span>
  );
}

export const Players = ({match}: {match: Match}) => (
  <div class="players">
    {([1, -1] as const).map((color, side) => (
      <div
        key={color}
        class={match.phase === 'playing' && match.position.toMove === color ? 'to-move' : ''}
      >
        <b>
          <Stone color={color} /> <bdi>{match.names[side]}</bdi>
        </b>
        {match.clocks[side] && <ClockFace clock={match.clocks[side]} />}
        <span class="note">{match.position.captures[side]} captured</span>
      </div>
    ))}
  </div>
);

export function CountTable({count}: {count: Count}) {
  const rows: [string, number, number][] = [['Territory', ...count.territory]];
  if (count.stones) rows.push(['Living stones', ...count.stones]);
  if (count.prisoners) rows.push(['Prisoners', ...count.prisoners]);
  rows.push(['Komi', 0, count.komi]);
  if (count.bonus !== 0) rows.push(['Bonus', Math.max(-count.bonus, 0), Math.max(count.bonus, 0)]);
  const total = (side: 1 | 2) => rows.reduce((sum, row) => sum + row[side], 0);
  return (
    <Table columns={['', 'Black', 'White']}>
      {rows.map(([name, black, white]) => (
        <tr key={name}>
          <td>{name}</td>
          <td>{black}</td>
          <td>{white}</td>
        </tr>
      ))}
      <tr class="total">
        <td>Total</td>
        <td>{total(1)}</td>
        <td>{total(2)}</td>
      </tr>
    </Table>
  );
}

function OtherNet({match, act}: {match: Match; act: Act}) {
  const {data: nets} = useNets();
  const [picked, setPicked] = useState<string>();
  if (!nets) return null;
  const net = picked ?? nets.chosen;
  return (
    <div class="notice stack" role="alert">
      <span>
        This game was against <bdi>{match.net}</bdi>, which is not here now or has changed. Choose
        the net that goes on.
      </span>
      <NetChoice nets={nets} value={net} onChange={setPicked} />
      <Action onClick={() => act('net', {net})}>Go on with this net</Action>
    </div>
  );
}

export function Trouble({match, act}: {match: Match; act: Act}) {
  if (match.lacksNet) return <OtherNet match={match} act={act} />;
  if (!match.failure) return null;
  return (
    <Notice>
      {sentence(match.failure)} <Action onClick={() => act('retry')}>Try again</Action>
    </Notice>
  );
}
