import {useContext, useMemo, useState} from 'preact/hooks';
import {PASS} from '../api';
import {downloadAddress} from '../server';
import {Board} from '../components/Board';
import {Card, Pending, Stone, Toggle, saveFile} from '../components/layout';
import {LastMove} from '../components/marks';
import {Stepper} from '../components/Stepper';
import {WinRateGraph} from '../components/GameGraph';
import {colorName, moveName, whole} from '../format';
import {type Position, replay} from '../game';
import {EndingContext} from './ending';
import type {RecentGame} from './types';

function LastPlay({last, board}: Position) {
  if (!last) return <span class="note">Before the first move</span>;
  const isPass = last.move === PASS;
  return (
    <span class={isPass ? 'passes' : undefined}>
      <span aria-hidden="true">
        <Stone color={last.color} />
      </span>{' '}
      {colorName(last.color)} {isPass ? 'passes' : `plays ${moveName(last.move, board)}`}
    </span>
  );
}

function Viewer({recent, shown}: {recent: RecentGame[]; shown: RecentGame}) {
  // Once someone picks a game or a move, new games no longer replace it.
  const [held, setHeld] = useState<{record: RecentGame; turn: number}>();
  const record = held?.record ?? shown;
  const {positions, end} = useMemo(() => replay(record.game), [record]);
  const last = positions.length - 1;
  const turn = Math.min(held?.turn ?? last, last);
  const position = positions[turn] ?? end;
  const goTo = (next: number) => setHeld({record, turn: next});
  return (
    <div class="recent">
      <div>
        <Board label={`Game ${record.number}`} position={position}>
          <LastMove position={position} />
        </Board>
        <p class="caption">
          <LastPlay {...position} />
          <span class="note">
            {record.game.width}×{record.game.height} · komi {record.game.komi}
          </span>
        </p>
        <Stepper index={turn} last={last} onChange={goTo} />
      </div>
      <div>
        <div class="following">
          <Toggle
            label="Follow the newest game"
            isOn={!held}
            onChange={(isOn) => setHeld(isOn ? undefined : {record, turn})}
          />
        </div>
        <ul class="choices">
          {recent.map((each) => (
            <li key={each.number}>
              <button
                type="button"
                aria-pressed={each.number === record.number}
                onClick={() => setHeld({record: each, turn: Infinity})}
              >
                <span>Game {whole(each.number)}</span>
                <span class="note">
                  {each.winRates.length} moves · komi {each.game.komi}
                </span>
                <b>{each.result === '0' ? 'Draw' : each.result}</b>
              </button>
            </li>
          ))}
        </ul>
        <header>
          <h3>Black's win rate in game {whole(record.number)}</h3>
          <button type="button" onClick={() => saveFile(`game-${record.number}.sgf`, record.sgf)}>
            Save SGF
          </button>
        </header>
        <WinRateGraph values={record.winRates} last={last} turn={turn} onSelect={goTo} />
      </div>
    </div>
  );
}

/** Of the stored batch that holds that game. */
const Downloads = ({run, number}: {run: string; number: number}) => (
  <span class="links" hidden={!!useContext(EndingContext)}>
    <a href={downloadAddress('run/sgf', {run, number})} download>
      SGF
    </a>
    <a href={downloadAddress('run/chunk', {run, number})} download>
      Training data
    </a>
  </span>
);

export const RecentGames = ({run, recent}: {run: string; recent: RecentGame[]}) => (
  <Card
    title="Recent games"
    note="From self-play, newest first"
    class="full"
    tools={recent[0] && <Downloads run={run} number={recent[0].number - 1} />}
  >
    {recent[0] ? <Viewer recent={recent} shown={recent[0]} /> : <Pending>No games yet</Pending>}
  </Card>
);
