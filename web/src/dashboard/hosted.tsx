// What only a run with workers has.
import {Card, Pending, Table} from '../components/layout';
import {count, whole} from '../format';
import {opponentName} from './tables';
import type {Contributor, Host, HostedMatch, Reference} from './types';

const STANDINGS: Record<Contributor['standing'], string> = {
  new: 'New',
  good: 'Active',
  quarantined: 'Quarantined',
  revoked: 'Invite revoked',
};

const STATES: Record<HostedMatch['state'], string> = {
  open: 'Playing',
  rated: 'Rated',
  promoted: 'Promoted',
  rejected: 'Not promoted',
  abandoned: 'Abandoned',
};

function standingOf({standing, is_active: isActive}: Contributor, isHosted: boolean) {
  if (standing !== 'good' || isActive) return STANDINGS[standing];
  return isHosted ? 'Away' : 'Trusted';
}

export const Contributors = ({
  contributors,
  workers,
  active_workers: active,
  is_hosted: isHosted,
  purged,
}: Host) => (
  <Card
    title="Contributors"
    note={
      isHosted
        ? `${whole(active)} of ${whole(workers)} active`
        : `${whole(workers)} invited. The run is not being hosted`
    }
    class="full"
  >
    {contributors.length === 0 ? (
      <Pending>
        <span>
          Nobody yet. The host invites them with <code>kiai invite</code>
        </span>
      </Pending>
    ) : (
      <Table columns={['Name', ...(purged > 0 ? ['Games kept', 'Purged'] : ['Games']), 'Standing']}>
        {contributors.map((worker) => (
          <tr key={worker.name}>
            <td class="name">
              <bdi>{worker.name}</bdi>
            </td>
            <td>{count(worker.games)}</td>
            {purged > 0 && <td>{count(worker.purged)}</td>}
            <td title={worker.cause}>{standingOf(worker, isHosted)}</td>
          </tr>
        ))}
      </Table>
    )}
  </Card>
);

export const HostedMatches = ({
  matches,
  is_hosted: isHosted,
  references,
}: Host & {references: Reference[]}) => (
  <Card title="Matches" note="Played by the contributors" class="narrow">
    {matches.length === 0 ? (
      <Pending>No matches yet</Pending>
    ) : (
      <Table columns={['Nets', 'Won–lost–drawn', 'Result']}>
        {matches.map(({net, opponent, tally, state}, i) => (
          <tr key={i}>
            <td>
              {net} <span class="note">vs</span> {opponentName(opponent, references)}
            </td>
            <td>{[tally.wins, tally.losses, tally.draws].join('–')}</td>
            <td>{state === 'open' && !isHosted ? 'Unfinished' : STATES[state]}</td>
          </tr>
        ))}
      </Table>
    )}
  </Card>
);
