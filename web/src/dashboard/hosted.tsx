// What only a run with workers has.
import {Card, Pending, Table} from '../components/layout';
import {count, whole} from '../format';
import type {Contributor, Host, HostedMatch} from './types';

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

const standingOf = ({standing, is_active: isActive}: Contributor) =>
  standing === 'good' && !isActive ? 'Away' : STANDINGS[standing];

export const Contributors = ({contributors, workers, active_workers: active}: Host) => (
  <Card title="Contributors" note={`${whole(active)} of ${whole(workers)} active`} class="full">
    {contributors.length === 0 ? (
      <Pending>
        <span>
          Nobody yet. The host invites them with <code>kiai invite</code>
        </span>
      </Pending>
    ) : (
      <Table columns={['Name', 'Games', 'Standing']}>
        {contributors.map((worker) => (
          <tr key={worker.name}>
            <td class="name">
              <bdi>{worker.name}</bdi>
            </td>
            <td>{count(worker.games)}</td>

            <td title={worker.cause}>{standingOf(worker)}</td>
          </tr>
        ))}
      </Table>
    )}
  </Card>
);

export const HostedMatches = ({matches}: Host) => (
  <Card title="Matches" note="Played by the contributors" class="narrow">
    {matches.length === 0 ? (
      <Pending>No matches yet</Pending>
    ) : (
      <Table columns={['Nets', 'Won–lost–drawn', 'Result']}>
        {matches.map(({net, opponent, tally, state}, i) => (
          <tr key={i}>
            <td>
              {net} <span class="note">vs</span> {opponent}
            </td>
            <td>{[tally.wins, tally.losses, tally.draws].join('–')}</td>
            <td>{STATES[state]}</td>
          </tr>
        ))}
      </Table>
    )}
  </Card>
);
