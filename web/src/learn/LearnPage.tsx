// What one player keeps getting wrong, across their games.
import {useState} from 'preact/hooks';
import {sentence} from '../api';
import {Chart} from '../components/Chart';
import {Action, Card, Notice, Pending, Select} from '../components/layout';
import {wholeStep} from '../components/scale';
import {complain} from '../components/toasts';
import {counted, daysAhead, moveName, today} from '../format';
import {useRepeated, useStored} from '../hooks';
import {GameTitle} from '../library/GameTitle';
import {go, link, rewrite} from '../route';
import {call} from '../transport';
import {type Losses, type Report, lossAMove} from './report';

function Bars({
  report,
  rows,
  describe,
}: {
  report: Report;
  rows: Losses[];
  describe: (row: Losses) => string;
}) {
  const most = Math.max(...rows.map(({points}) => points), 1);
  return (
    <ul class="bars">
      {rows.map((row) => (
        <li key={row.name}>
          <span>
            {row.name} <span class="note">{describe(row)}</span>
          </span>
          <b>{(row.points / report.games).toFixed(1)}</b>
          <span class="bar" style={{width: `${(100 * row.points) / most}%`}} />
        </li>
      ))}
    </ul>
  );
}

function Trend({report: {trend}}: {report: Report}) {
  if (trend.length < 2) return <Pending>The trend needs at least two games.</Pending>;
  let games = 0;
  const periods = trend.map((period) => ({
    ...period,
    x: (games += period.games),
    y: lossAMove(period.losses),
  }));
  const describe = (x: number) => {
    const {
      firstDay = '',
      lastDay = '',
      games: size = 1,
    } = periods.find((period) => period.x === x) ?? {};
    const which = size === 1 ? `Game ${x}` : `Games ${x - size + 1} to ${x}`;
    return [which, [...new Set([firstDay, lastDay])].filter(Boolean).join(' to ')]
      .filter(Boolean)
      .join(', ');
  };
  return (
    <Chart
      label="Points lost a move"
      series={[{name: 'Points lost a move', samples: periods}]}
      x={{format: String, describe, step: wholeStep}}
      y={{
        format: (points) => points.toFixed(1),
        describe: (points) => points.toFixed(2),
        covers: [0],
      }}
      height={200}
    />
  );
}

const Costliest = ({report}: {report: Report}) => (
  <ol class="rows">
    {report.costliest.map(({game, node, number, move, kind, pointsLost}) => (
      <li key={`${game.id} ${node}`}>
        <a class="what" href={link('game', {id: game.id, at: node})}>
          <GameTitle {...game} />
          <span class="note line-text">
            {[game.day, `${number}. ${moveName(move, game)}`, kind].filter(Boolean).join(' · ')}
          </span>
        </a>
        <b class="figure">−{pointsLost.toFixed(1)}</b>
      </li>
    ))}
  </ol>
);

function Waiting({report, analyse}: {report: Report; analyse: (player: string) => void}) {
  const {unreviewed, queued, player} = report;
  if (unreviewed + queued === 0) return null;
  return (
    <div class="callout">
      <span role="status">
        {queued > 0
          ? `Analysing: ${counted(queued, 'game')} to go.`
          : `${counted(unreviewed, 'game')} of this player ${unreviewed === 1 ? 'is' : 'are'} not analysed yet.`}
      </span>
      <Action
        class={queued === 0 && report.games === 0 ? 'primary' : undefined}
        onClick={() => analyse(queued > 0 ? '' : player)}
      >
        {queued > 0 ? 'Stop' : 'Analyse'}
      </Action>
    </div>
  );
}

function Drills({report: {drills, player}}: {report: Report}) {
  if (drills.due === 0 && drills.nextDay === null) return null;
  return (
    <div class="callout">
      <span>
        {drills.due > 0
          ? `${counted(drills.due, 'drill')} from these mistakes for today.`
          : `The next drills are ${daysAhead(drills.nextDay ?? 0)}.`}
      </span>
      {drills.due > 0 && (
        <Action class="primary" onClick={() => go('drill', {player})}>
          Practise
        </Action>
      )}
    </div>
  );
}

export function LearnPage({query}: {query: URLSearchParams}) {
  const [usual, setUsual] = useStored('kiai.player.1', '');
  const [player, setPlayer] = useState(query.get('player') ?? usual);
  const {data: report, refresh} = useRepeated(
    () => call<Report>('learn/report', {player, today: today()}),
    [player],
    (now) => (now?.unread ? 0 : now?.queued ? 1 : 3),
  );
  if (!report) return null;
  if (report.players.length === 0) {
    return (
      <section class="card welcome">
        <h1>What do you keep getting wrong?</h1>
        <p>
          kiai adds up where a player loses points across their games, and turns the worst mistakes
          into drills.
        </p>
        <p>
          <a href="#play">Play a game</a> or <a href="#library">add your games</a> to begin.
        </p>
      </section>
    );
  }
  const options = report.players.map(({name, games}): [string, string] => [
    name,
    `${name} (${counted(games, 'game')})`,
  ]);
  if (!options.some(([name]) => name === report.player))
    options.unshift([report.player, report.player]);
  const choose = (name: string) => {
    setPlayer(name);
    setUsual(name);
    rewrite('learn', {player: name});
  };
  const analyse = (name: string) =>
    void call('learn/analyse', {player: name})
      .then(() => refresh())
      .catch(complain);

  return (
    <div class="learn">
      <section class="card stack whole" aria-label="Player">
        <div class="pair ends">
          <div>
            <h1>What do I keep getting wrong?</h1>
            <p class="note">
              {report.games > 0
                ? `${counted(report.games, 'game')} · ${lossAMove(report.total).toFixed(2)} points lost a move`
                : 'No game of this player is analysed yet.'}
            </p>
          </div>
          <Select label="Player" value={report.player} options={options} onChange={choose} />
        </div>
        <Drills report={report} />
        <Waiting report={report} analyse={analyse} />
        {report.failures.length > 0 && <Notice>{report.failures.map(sentence).join(' ')}</Notice>}
      </section>
      {report.games > 0 && (
        <>
          <div class="side">
            <Card title="By phase" note="Points lost a game">
              <Bars
                report={report}
                rows={report.phases}
                describe={(row) =>
                  row.moves > 0 ? `${lossAMove(row).toFixed(2)} a move` : 'no moves'
                }
              />
            </Card>
            <Card
              title="By kind of mistake"
              note="Points lost a game. A mistake has a kind only where the analysis shows it."
            >
              <Bars
                report={report}
                rows={report.kinds}
                describe={(row) => counted(row.moves, 'time')}
              />
            </Card>
          </div>
          <div class="side">
            {' '}
            <Card title="Over time" note="Points lost a move, from the oldest game to the newest">
              <Trend report={report} />
            </Card>
            <Card title="The costliest moments" note="In points">
              {report.costliest.length === 0 ? (
                <Pending>No move lost 3 points or more.</Pending>
              ) : (
                <Costliest report={report} />
              )}
            </Card>
          </div>
        </>
      )}
    </div>
  );
}
