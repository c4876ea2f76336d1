import {useState} from 'preact/hooks';
import {
  ApiError,
  type AppInfo,
  type Color,
  type Move,
  PASS,
  address,
  messageOf,
  post,
} from '../api';
import {AnalysisBoard} from '../components/AnalysisBoard';
import {CandidateList} from '../components/candidates';
import {Card, Notice, Stone, saveText} from '../components/layout';
import {netName, usableNet} from '../components/NetChoice';
import {moveName} from '../format';
import {type Position, opponent, vertexOf} from '../game';
import {handOverForReview} from '../review/source';
import {describeGame} from '../rules';
import {type Match, resignation, resultWords, resumed, undone} from './match';
import {useMatch} from './useMatch';

interface MatchViewProps {
  app: AppInfo;
  match: Match;
  onChange: (match: Match) => void;
  onNewGame: () => void;
}

function withChainToggled(dead: number[], point: number, {board}: Position): number[] {
  if (!board.get(vertexOf(point, board))) return dead;
  const chain = board.getChain(vertexOf(point, board)).map(([x, y]) => y * board.width + x);
  return dead.includes(point)
    ? dead.filter((stone) => !chain.includes(stone))
    : [...dead, ...chain];
}

function statusOf(match: Match, table: ReturnType<typeof useMatch>): [string, string] {
  const {position, count} = table;
  if (match.result) return [resultWords(match.result), 'The game is over.'];
  if (match.phase === 'counting') {
    return [
      count ? resultWords(count.result) : 'Counting…',
      'Pick a group to mark it dead or alive.',
    ];
  }
  const {last, board} = position;
  const who = last?.color === match.terms.human ? 'You' : 'kiai';
  const what = last && (last.move === PASS ? 'passed' : `played ${moveName(last.move, board)}`);
  const news = what ? `Move ${table.moveCount}: ${who} ${what}.` : 'The game begins.';
  return [table.isEngineTurn ? 'kiai is thinking…' : 'Your move', news];
}

export function MatchView({app, match, onChange, onNewGame}: MatchViewProps) {
  const {game, terms, phase, result} = match;
  const net = usableNet(terms.net, app);
  const table = useMatch(match, net, onChange);
  const {position, count, hint, isPlayerTurn} = table;
  const [pointed, setPointed] = useState<Move>();
  const [saveError, setSaveError] = useState<unknown>();
  const error = table.error ?? saveError;

  const nameOf = (color: Color) => (color === terms.human ? 'You' : `kiai, level ${terms.level}`);
  const withSgf = (use: (sgf: string) => void) => {
    setSaveError(undefined);
    const record = {game, black: nameOf(1), white: nameOf(-1), result: result ?? ''};
    post<string>(address('play/sgf'), record).then(use, setSaveError);
  };
  const pick = (point: number) => {
    if (isPlayerTurn) table.play(point);
    if (phase === 'counting' && count)
      onChange({...match, dead: withChainToggled(count.dead, point, position)});
  };
  const earlier = undone(match);
  const [headline, detail] = statusOf(match, table);

  return (
    <div class="game">
      <div class="stage">
        <AnalysisBoard
          position={position}
          analysis={hint}
          owners={count?.owners}
          dead={match.dead ?? count?.dead}
          pointed={pointed}
          canPlay={isPlayerTurn}
          onPoint={setPointed}
          onPick={pick}
        />
      </div>
      <div class="side">
        <section class="card" aria-label="Game">
          <div class="players">
            {([1, -1] as const).map((color) => (
              <div
                key={color}
                class={phase === 'playing' && position.toMove === color ? 'to-move' : ''}
              >
                <b>
                  <Stone color={color} /> {nameOf(color)}
                </b>
                <span class="note">{position.board.getCaptures(color)} captured</span>
              </div>
            ))}
          </div>
          <div class="verdict" role="status">
            <h1>{headline}</h1>
            <p class="note">{detail}</p>
          </div>
          {error !== undefined && (
            <Notice>
              {messageOf(error)}{' '}
              {table.error instanceof ApiError && table.error.status !== 400 && (
                <button type="button" onClick={table.retry}>
                  Try again
                </button>
              )}
            </Notice>
          )}
          <div class="buttons">
            {phase === 'playing' && (
              <>
                <button type="button" disabled={!isPlayerTurn} onClick={() => table.play(PASS)}>
                  Pass
                </button>
                <button
                  type="button"
                  disabled={!isPlayerTurn}
                  aria-pressed={!!table.wantsHint}
                  onClick={table.toggleHint}
                >
                  Hint
                </button>
                <button
                  type="button"
                  onClick={() =>
                    onChange({
                      ...match,
                      phase: 'finished',
                      result: resignation(opponent(terms.human)),
                    })
                  }
                >
                  Resign
                </button>
              </>
            )}
            {phase === 'counting' && (
              <button
                type="button"
                class="primary"
                disabled={!count}
                onClick={() =>
                  onChange({...match, phase: 'finished', dead: count?.dead, result: count?.result})
                }
              >
                Accept the score
              </button>
            )}
            {phase === 'finished' && (
              <button
                type="button"
                class="primary"
                onClick={() => withSgf((sgf) => handOverForReview('game.sgf', sgf))}
              >
                Review this game
              </button>
            )}
            {result?.endsWith('R') && (
              <button type="button" onClick={() => onChange({...resumed(match), playsOut: true})}>
                Play on
              </button>
            )}
            <button type="button" disabled={!earlier} onClick={() => earlier && onChange(earlier)}>
              Undo
            </button>
          </div>
        </section>
        {table.wantsHint && (
          <Card
            title="Hint"
            note={hint ? 'Your win rate, the score and what follows' : 'Thinking…'}
          >
            {hint && (
              <CandidateList
                analysis={hint}
                position={position}
                onPoint={setPointed}
                onPick={table.play}
              />
            )}
          </Card>
        )}
        <section class="card about" aria-label="Terms">
          <p class="note">
            {describeGame(game)}
            <br />
            Net: {netName(net, app)}
          </p>
          <div class="buttons">
            <button type="button" onClick={onNewGame}>
              New game
            </button>
            <button type="button" onClick={() => withSgf((sgf) => saveText('game.sgf', sgf))}>
              Save SGF
            </button>
          </div>
        </section>
      </div>
    </div>
  );
}
