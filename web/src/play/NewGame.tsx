// The terms of a new game, beside the board that they make.
import {useMemo, useState} from 'preact/hooks';
import {type AppInfo, type Color, type Game, address, messageOf, post} from '../api';
import {Board} from '../components/Board';
import {Field, Notice, Segments, Select} from '../components/layout';
import {NetChoice, termsOfNet} from '../components/NetChoice';
import {replay} from '../game';
import {useAnswer} from '../hooks';
import {RULES} from '../rules';
import type {Terms} from './match';

interface NewGameProps {
  app: AppInfo;
  initial: Terms;
  onStart: (terms: Terms, game: Game) => void;
  onCancel?: () => void;
}

const range = (first: number, last: number) =>
  Array.from({length: last - first + 1}, (_, i) => first + i);
const SIDES = range(2, 19).map((side): [number, string] => [side, String(side)]);
const HANDICAPS = [0, ...range(2, 9)].map((stones): [number, string] => [
  stones,
  stones ? `${stones} stones` : 'None',
]);

function usualKomi({width, height, rules, handicap, net}: Terms, app: AppInfo): number {
  if (handicap > 0) return 0.5;
  const trained = termsOfNet(net, app);
  const isItsBoard = trained?.width === width && trained.height === height;
  return isItsBoard ? trained.komi : (RULES[rules]?.komi ?? 7.5);
}

/** A komi that the player has not chosen follows the rest of the terms. */
function withChange(terms: Terms, part: Partial<Terms>, app: AppInfo): Terms {
  const changed = {...terms, ...part};
  return terms.komi === usualKomi(terms, app)
    ? {...changed, komi: usualKomi(changed, app)}
    : changed;
}

/** A run's net brings the game that it was trained on: it plays any other badly. */
export function withNet(terms: Terms, net: string, app: AppInfo): Terms {
  const trained = termsOfNet(net, app);
  return trained ? {...terms, ...trained, handicap: 0, net} : withChange(terms, {net}, app);
}

export function NewGame({app, initial, onStart, onCancel}: NewGameProps) {
  const [terms, setTerms] = useState(initial);
  const {width, height, komi, handicap, rules, human, net} = terms;
  const trained = termsOfNet(net, app);
  const change = (part: Partial<Terms>) => setTerms(withChange(terms, part, app));
  const changeWithKomi = (part: Partial<Terms>) =>
    setTerms({...terms, ...part, komi: usualKomi({...terms, ...part}, app)});
  // As it was typed, or "-" and "7." could not be.
  const [typedKomi, setTypedKomi] = useState('');

  const {answer: levels = []} = useAnswer(
    () => post<{name: string; description: string}[]>(address('play/levels'), {net}),
    [net],
  );
  const level = levels.some(({name}) => name === terms.level) ? terms.level : levels[0]?.name;
  const empty = useMemo(() => ({width, height, komi: 0, rules, steps: []}), [width, height, rules]);
  const {answer: game, error} = useAnswer(
    () => post<Game>(address('play/start'), {game: empty, handicap, net}),
    [empty, handicap, net],
  );
  const position = useMemo(() => replay(game ?? empty).end, [game, empty]);

  return (
    <div class="game">
      <div class="stage">
        <Board label="The board of the new game" position={position} />
      </div>
      <form
        class="card terms"
        aria-label="New game"
        onSubmit={(event) => {
          event.preventDefault();
          if (game && level) onStart({...terms, level}, {...game, komi});
        }}
      >
        <h1>New game</h1>
        <Segments
          label="Board"
          value={width === height ? width : 0}
          options={[
            [9, '9×9'],
            [13, '13×13'],
            [19, '19×19'],
          ]}
          onChange={(side) => change({width: side, height: side})}
        />
        <div class="pair">
          <Select
            label="Width"
            value={width}
            options={SIDES}
            onChange={(side) => change({width: side})}
          />
          <Select
            label="Height"
            value={height}
            options={SIDES}
            onChange={(side) => change({height: side})}
          />
        </div>
        <Segments<Color>
          label="Your colour"
          value={human}
          options={[
            [1, 'You take Black'],
            [-1, 'You take White'],
          ]}
          onChange={(color) => change({human: color})}
        />
        <Select
          label="Level"
          value={level ?? ''}
          options={levels.map(({name, description}) => [name, `${name} · ${description}`])}
          onChange={(name) => change({level: name})}
        />
        <NetChoice app={app} value={net} onChange={(id) => setTerms(withNet(terms, id, app))} />
        {trained && (
          <p class="note">
            It was trained on {trained.width}×{trained.height} with komi {trained.komi}.
          </p>
        )}
        <Select
          label="Rules"
          value={rules}
          options={Object.entries(RULES).map(([id, {name}]) => [id, name])}
          onChange={(id) => changeWithKomi({rules: id})}
        />
        <div class="pair">
          <Select
            label="Handicap"
            value={handicap}
            options={HANDICAPS}
            onChange={(stones) => changeWithKomi({handicap: stones})}
          />
          <Field label="Komi">
            <input
              type="number"
              required
              min={-361}
              max={361}
              step={0.5}
              value={Object.is(parseFloat(typedKomi), komi) ? typedKomi : komi}
              onInput={({currentTarget: {value}}) => {
                setTypedKomi(value);
                setTerms({...terms, komi: parseFloat(value)});
              }}
            />
          </Field>
        </div>
        {error !== undefined && <Notice>{messageOf(error)}</Notice>}
        <div class="pair">
          <button class="primary" disabled={!game || !level}>
            Start
          </button>
          {onCancel && (
            <button type="button" onClick={onCancel}>
              Back to the game
            </button>
          )}
        </div>
      </form>
    </div>
  );
}
