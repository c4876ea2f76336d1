// Everything that a game in progress asks of the server.
import {useEffect, useMemo, useState} from 'preact/hooks';
import {analyze} from '../analysis';
import {type Move, address, post} from '../api';
import {replay} from '../game';
import {useAnswer} from '../hooks';
import {type Match, type Played, advanced} from './match';

interface Count {
  result: string;
  dead: number[];
  owners: number[];
}

export function useMatch(match: Match, net: string, onChange: (match: Match) => void) {
  const {game, phase, dead, terms} = match;
  const {positions, end: position} = useMemo(() => replay(game), [game]);
  const isEngineTurn = phase === 'playing' && position.toMove !== terms.human;
  const isCounted = phase === 'counting' || dead !== undefined;

  // Each wish holds for one state of the match, so it lapses with the next move or an undo.
  const [wish, setWish] = useState<{match: Match; move?: Move; wantsHint?: boolean}>();
  const {move, wantsHint} = wish?.match === match ? wish : {};
  const [attempt, setAttempt] = useState(0);

  const askForMove = isEngineTurn
    ? () => post<Played>(address('play/reply'), {game, net, level: terms.level})
    : () => post<Played>(address('play/check'), {game, move});
  const played = useAnswer(isEngineTurn || move !== undefined ? askForMove : undefined, [
    match,
    move,
    attempt,
  ]);
  useEffect(() => {
    if (played.answer) onChange(advanced(match, played.answer));
  }, [played.answer]);

  const hint = useAnswer(wantsHint ? () => analyze(game, net) : undefined, [
    game,
    wantsHint,
    attempt,
  ]);
  const count = useAnswer(
    isCounted ? () => post<Count>(address('play/count'), {game, dead}) : undefined,
    [game, isCounted, dead, attempt],
  );

  return {
    position,
    moveCount: positions.length - 1,
    isEngineTurn,
    isPlayerTurn: phase === 'playing' && !isEngineTurn,
    wantsHint,
    hint: hint.answer,
    count: count.answer,
    error: played.error ?? hint.error ?? count.error,
    play: (next: Move) => setWish({match, move: next}),
    toggleHint: () => setWish({match, wantsHint: !wantsHint}),
    retry: () => setAttempt(attempt + 1),
  };
}
