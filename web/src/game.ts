// Replays games to show them. What is legal, and who has won, is the server's to say.
import GoBoard, {type Vertex} from '@sabaki/go-board';
import {type Color, type Game, type Move, PASS, type Play, type Size} from './api';
import type {PositionJson} from './types';

export interface Position {
  board: GoBoard;
  toMove: Color;
  last?: Play;
}

export const opponent = (color: Color): Color => (color > 0 ? -1 : 1);

export function vertexOf(move: Move, {width}: Size): Vertex {
  return move === PASS ? [-1, -1] : [move % width, Math.floor(move / width)];
}

export function after({board}: Position, play: Play): Position {
  return {
    board: board.makeMove(play.color, vertexOf(play.move, board)),
    toMove: opponent(play.color),
    last: play,
  };
}

/** The position before each move, and the one at the end. */
export function replay(game: Game): {positions: Position[]; end: Position} {
  const positions: Position[] = [];
  let now: Position = {board: GoBoard.fromDimensions(game.width, game.height), toMove: 1};
  for (const step of game.steps) {
    if ('move' in step) {
      positions.push({...now, toMove: step.color});
      now = after(now, step);
    } else {
      const board = now.board.clone();
      for (const {color, point} of step.stones) board.set(vertexOf(point, game), color);
      now = {...now, board, toMove: step.color};
    }
  }
  return {positions: [...positions, now], end: now};
}

export const boardOf = (stones: (Color | 0)[], {width, height}: Size) =>
  new GoBoard(Array.from({length: height}, (_, y) => stones.slice(y * width, (y + 1) * width)));

export const positionOf = (json: PositionJson): Position => ({
  board: boardOf(json.stones, json),
  toMove: json.toMove,
  last: json.last,
});

export const stoneAt = ({board}: Position, point: number) =>
  (board.get(vertexOf(point, board)) ?? 0) as Color | 0;

/** Where a line of alternating moves leads. */
export function follow(position: Position, line: Move[]): Position {
  return line.reduce((now, move) => after(now, {color: now.toMove, move}), position);
}
