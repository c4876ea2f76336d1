// The terms of a new game, beside the board that they make.
import {useMemo, useRef, useState} from 'preact/hooks';
import {ApiError, type Color, messageOf} from '../api';
import {Board} from '../components/Board';
import {AnySize, NumberField, RulesField, UsualSizes} from '../components/fields';
import {Field, Notice, Segments, Select} from '../components/layout';
import {complain} from '../components/toasts';
import {dayName, today} from '../format';
import {positionOf, replay} from '../game';
import {useRepeated, useStored} from '../hooks';
import {NetChoice, termsOfNet, usableNet} from '../nets/choice';
import {go} from '../route';
import {call} from '../transport';
import type {NetList, PositionJson} from '../types';
import {ClockFields} from './ClockFields';
import {FIRST_TERMS, type Terms, usualKomi, withChange, withNet} from './terms';

interface Offer {
  position: PositionJson;
  adaptedLevel: string;
  levels: {name: string; description: string}[];
}

const HANDICAPS = [0, 2, 3, 4, 5, 6, 7, 8, 9].map((stones): [number, string] => [
  stones,
  stones ? `${stones} stones` : 'None',
]);
const TEACHING = [0, 1.5, 3, 6, 12].map((points): [number, string] => [
  points,
  points ? `Stop me when I lose over ${points} points` : 'None',
]);

/** The player's last terms stay, unless they were for a net that was trained on other ones. */
function useTerms(nets: NetList, offeredNet: string | null) {
  const [last, keep] = useStored('kiai.terms.1', {terms: FIRST_TERMS, trained: 'null'});
  const trainedOn = (net: string) => JSON.stringify(termsOfNet(net, nets) ?? null);
  const [terms, setTerms] = useState(() => {
    const net = usableNet(offeredNet ?? last.terms.net, nets);
    return !offeredNet && trainedOn(net) === last.trained
      ? {...last.terms, net}
      : withNet(last.terms, net, nets);
  });
  return {terms, setTerms, keep: () => keep({terms, trained: trainedOn(terms.net)})};
}

export function NewGame({nets, offeredNet}: {nets: NetList; offeredNet: string | null}) {
  const {terms, setTerms, keep} = useTerms(nets, offeredNet);
  const {width, height, komi, handicap, rules, net} = terms;
  const trained = termsOfNet(net, nets);
  const change = (part: Partial<Terms>) => setTerms(withChange(terms, part, nets));
  const changeWithKomi = (part: Partial<Terms>) =>
    setTerms({...terms, ...part, komi: usualKomi({...terms, ...part}, nets)});

  const {data: offer, error} = useRepeated(
    () => call<Offer>('match/offer', {width, height, rules, komi: 0, handicap, net}),
    [width, height, rules, handicap, net],
    () => Infinity,
  );
  const position = useMemo(
    () =>
      offer && !error
        ? positionOf(offer.position)
        : replay({width, height, komi, rules, steps: []}).end,
    [offer, error, width, height],
  );
  const levels = offer?.levels ?? [];
  const level = levels.some(({name}) => name === terms.level) ? terms.level : '';
  const isStarting = useRef(false);
  async function start() {
    if (isStarting.current) return;
    isStarting.current = true;
    try {
      const id = await call<string>('match/start', {...terms, level, day: dayName(today())});
      keep();
      go('play', {id});
    } catch (cause) {
      isStarting.current = false;
      complain(cause);
    }
  }

  return (
    <div class="game new">
      <div class="stage">
        <Board label="The board of the new game" position={position} />
      </div>
      <form
        class="card stack side"
        aria-label="New game"
        onSubmit={(event) => {
          event.preventDefault();
          void start();
        }}
      >
        <h1>New game</h1>
        <UsualSizes value={terms} onChange={change} />
        <Segments<Color>
          label="Your colour"
          value={terms.human}
          options={[
            [1, 'You take Black'],
            [-1, 'You take White'],
          ]}
          onChange={(human) => change({human})}
        />
        <Select
          label="Level"
          value={level}
          options={[
            ['', `Follows your results${offer ? ` · now ${offer.adaptedLevel}` : ''}`],
            ...levels.map(({name, description}): [string, string] => [
              name,
              `${name} · ${description}`,
            ]),
          ]}
          onChange={(name) => change({level: name})}
        />
        <Select
          label="Teaching"
          value={terms.teachesAbove}
          options={TEACHING}
          onChange={(teachesAbove) => change({teachesAbove})}
        />
        <ClockFields value={terms.clock} onChange={(clock) => change({clock})} />
        <div class="pair">
          <Select
            label="Handicap"
            value={handicap}
            options={HANDICAPS}
            onChange={(stones) => changeWithKomi({handicap: stones})}
          />
          <NumberField
            label="Komi"
            min={-361}
            max={361}
            step={0.5}
            value={komi}
            onChange={(points) => setTerms({...terms, komi: points})}
          />
        </div>
        <details open={!!trained || undefined}>
          <summary>More terms</summary>
          <div class="stack">
            <Field label="Your name">
              <input
                type="text"
                placeholder="You"
                maxLength={60}
                value={terms.player}
                onInput={(event) => change({player: event.currentTarget.value})}
              />
            </Field>
            <AnySize value={terms} onChange={change} />
            <RulesField value={rules} onChange={(id) => changeWithKomi({rules: id})} />
            <NetChoice
              nets={nets}
              value={net}
              onChange={(id) => setTerms(withNet(terms, id, nets))}
            />
            {trained && (
              <p class="note">
                It was trained on {trained.width}×{trained.height} with komi {trained.komi}.
              </p>
            )}
          </div>
        </details>
        {error instanceof ApiError && error.status >= 400 && error.status !== 403 && (
          <Notice>{messageOf(error)}</Notice>
        )}
        <button class="primary">Start</button>
      </form>
    </div>
  );
}
