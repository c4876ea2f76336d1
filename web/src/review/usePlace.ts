// Where the reader is: at a turn of the game, or some moves into a variation of their own.
import {useMemo, useState} from 'preact/hooks';
import {analyze} from '../analysis';
import {type Game, type Move, type Play, address, post} from '../api';
import {after, extended, replay} from '../game';
import {useAnswer} from '../hooks';

export function usePlace(game: Game, net: string) {
  const {positions, end} = useMemo(() => replay(game), [game]);
  // The first `depth` of `plays` are on the board, and the rest were stepped back over.
  const [place, setPlace] = useState({turn: 0, plays: [] as Play[], depth: 0});
  const [refusal, setRefusal] = useState<{place: typeof place; error: unknown}>();
  const {turn, plays, depth} = place;

  const {position, soFar} = useMemo(() => {
    const fork = positions[turn] ?? end;
    const made = plays.slice(0, depth);
    // The empty set-up says whose turn it is, which the moves before need not.
    const steps = [...game.steps.slice(0, fork.steps), {color: fork.toMove, stones: []}];
    return {position: made.reduce(after, fork), soFar: extended({...game, steps}, ...made)};
  }, [positions, place]);
  const variation = useAnswer(depth > 0 ? () => analyze(soFar, net) : undefined, [soFar, net]);

  const next = depth === 0 ? positions[turn + 1]?.last : undefined;
  const goTo = (target: number) => setPlace({turn: target, plays: [], depth: 0});
  function play(move: Move) {
    if (move === next?.move) return goTo(turn + 1);
    post<{play: Play}>(address('play/check'), {game: soFar, move}).then(
      (reply) => {
        const deeper = {turn, plays: [...plays.slice(0, depth), reply.play], depth: depth + 1};
        setPlace((now) => (now === place ? deeper : now));
      },
      (error: unknown) => setRefusal({place, error}),
    );
  }

  return {
    turn,
    lastTurn: positions.length - 1,
    position,
    /** The game's own next move. */
    next,
    moves: plays.slice(0, depth).map(({move}) => move),
    analysis: variation.answer,
    error: refusal?.place === place ? refusal.error : variation.error,
    /** The line that the arrow keys walk: the game, or the game and then the variation. */
    line: {
      index: turn + depth,
      last: depth > 0 ? turn + plays.length : positions.length - 1,
      onChange: (index: number) =>
        depth > 0 && index > turn ? setPlace({...place, depth: index - turn}) : goTo(index),
    },
    goTo,
    play,
  };
}
