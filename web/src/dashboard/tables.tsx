import {useContext, useState} from 'preact/hooks';
import {Card, Pending, Table, Toggle} from '../components/layout';
import {bytes, count, duration, interval} from '../format';
import {address, downloadAddress, usePolled} from '../server';
import {EndingContext} from './ending';
import type {Match, NetPage, Overview, Reference} from './types';

export function Nets({run, canPlay}: {run: string; canPlay: boolean}) {
  const [{page, rated}, setView] = useState({page: 0, rated: false});
  const polled = usePolled<NetPage>(address('run/nets', {run, page, rated}), 5);
  const ending = useContext(EndingContext);
  const data = ending?.[rated ? 'ratedNets' : 'nets'] ?? polled.data;
  const pages = data?.pages ?? 0;
  return (
    <Card
      title="Nets"
      note="Newest first"
      class="wide"
      tools={
        <Toggle
          label="Rated only"
          isOn={rated}
          onChange={(isOn) => setView({page: 0, rated: isOn})}
        />
      }
    >
      {pages === 0 ? (
        <Pending>No nets yet</Pending>
      ) : (
        <Table columns={['Net', 'Elo', 'Games', 'Time', ...(ending ? [] : [''])]}>
          {data?.nets.map(({number, ...net}) => (
            <tr key={number}>
              <td>{number}</td>
              <td>{net.elo === null ? '–' : interval(net.elo, net.margin ?? 0)}</td>
              <td>{count(net.games)}</td>
              <td>{duration(net.seconds)}</td>
              <td class="links" hidden={!!ending}>
                {canPlay && (
                  <a
                    href={`#play?${new URLSearchParams({net: `run:${number}:${run}`})}`}
                    aria-label={`Play net ${number}`}
                  >
                    Play
                  </a>
                )}
                <a
                  href={downloadAddress('run/net', {run, number})}
                  download
                  title={bytes(net.bytes)}
                  aria-label={`Download net ${number}`}
                >
                  Download
                </a>
              </td>
            </tr>
          ))}
        </Table>
      )}
      {!ending && (pages > 1 || page > 0) && (
        <div class="pager">
          <button
            type="button"
            disabled={page === 0}
            onClick={() => setView({page: page - 1, rated})}
          >
            Newer
          </button>
          <label class="note">
            Page{' '}
            <input
              type="number"
              key={page}
              min={1}
              max={pages}
              defaultValue={page + 1}
              onChange={({currentTarget: input}) =>
                input.value &&
                input.reportValidity() &&
                setView({page: input.valueAsNumber - 1, rated})
              }
            />{' '}
            of {pages}
          </label>
          <button
            type="button"
            disabled={page + 1 >= pages}
            onClick={() => setView({page: page + 1, rated})}
          >
            Older
          </button>
        </div>
      )}
    </Card>
  );
}

function verdict({gain, margin}: Match): string {
  if (Math.abs(gain) <= margin) return 'Too close to call';
  return gain > 0 ? 'Stronger' : 'Weaker';
}

export const opponentName = (opponent: number, references: Reference[]) =>
  references.find(({number}) => number === opponent)?.name ?? opponent;

export const Matches = ({matches, references}: Overview) => (
  <Card title="Matches" note="The newest, each by itself" class="narrow">
    {matches.length === 0 ? (
      <Pending>No matches yet</Pending>
    ) : (
      <Table columns={['Nets', 'Elo gain', 'Result']}>
        {matches.map((match, i) => (
          <tr key={i}>
            <td>
              {match.net} <span class="note">vs</span> {opponentName(match.opponent, references)}
            </td>
            <td>{interval(match.gain, match.margin)}</td>
            <td>{verdict(match)}</td>
          </tr>
        ))}
      </Table>
    )}
  </Card>
);
