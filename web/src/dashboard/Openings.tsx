import {Board} from '../components/Board';
import {Card, Pending} from '../components/layout';
import {count, moveName, percent} from '../format';
import {replay, vertexOf} from '../game';
import {address, usePolled} from '../server';
import {useContext, useMemo} from 'preact/hooks';
import {EndingContext} from './ending';
import type {Opening} from './types';

// So that a flat policy looks faint.
const FULL_HEAT = 0.1;

function HeatMap(opening: Opening) {
  const {net, games, policy, width, height} = opening;
  const empty = useMemo(
    () => replay({width, height, komi: 0, rules: '', steps: []}).end,
    [width, height],
  );
  const top = Math.max(...policy);
  const isFlat = top * policy.length < 1.5;
  const favourite = isFlat
    ? 'anywhere'
    : `${moveName(policy.indexOf(top), opening)} ${percent(top)}`;
  return (
    <figure>
      <Board
        label={`First move of net ${net}`}
        position={empty}
        describe={(point) => percent(policy[point] ?? 0)}
      >
        {policy.map((share, point) => {
          const [x, y] = vertexOf(point, opening);
          const heat = Math.sqrt(share / Math.max(top, FULL_HEAT));
          return (
            <circle
              key={point}
              class="heat"
              cx={x}
              cy={y}
              r={0.5 * heat}
              opacity={0.3 + 0.7 * heat}
            />
          );
        })}
      </Board>
      <figcaption>
        <b>Net {net}</b>
        <span class="note">
          {count(games)} games · {favourite}
        </span>
      </figcaption>
    </figure>
  );
}

export function Openings({run}: {run: string}) {
  const {data = []} = usePolled<Opening[]>(address('run/openings', {run}), 10);
  const openings = useContext(EndingContext)?.openings ?? data;
  return (
    <Card
      title="First move"
      note="Where each generation wants to open. A larger dot is a likelier move"
      class="full"
    >
      {openings.length > 0 ? (
        <div class="openings">
          {openings.map((opening, i) => (
            <HeatMap key={i} {...opening} />
          ))}
        </div>
      ) : (
        <Pending>No nets yet</Pending>
      )}
    </Card>
  );
}
