// What is drawn over a board. Each mark says what it means by its shape, size or figure too.
import type {ComponentChildren} from 'preact';
import {type Move, PASS, type Size} from '../api';
import {type Position, vertexOf} from '../game';

export function At({
  point,
  size,
  children,
}: {
  point: Move;
  size: Size;
  children: ComponentChildren;
}) {
  if (point === PASS) return null;
  return <g transform={`translate(${vertexOf(point, size).join()})`}>{children}</g>;
}

// Browsers round tiny font sizes up, so text is set large and scaled down.
export const Label = ({
  text,
  size,
  y = 0,
  class: kind,
}: {
  text: string;
  size: number;
  y?: number;
  class?: string;
}) => (
  <text class={kind} transform={`translate(0,${y}) scale(${size / 20})`}>
    {text}
  </text>
);

export const inkOn = ({board}: Position, point: Move) =>
  board.get(vertexOf(point, board)) === 1 ? 'on-black' : 'on-white';

export function LastMove({position}: {position: Position}) {
  const move = position.last?.move ?? PASS;
  return (
    <At point={move} size={position.board}>
      <circle class={`last ${inkOn(position, move)}`} r={0.22} />
    </At>
  );
}

/** Numbers the stones of a line that are left in `position`, where it ends. */
export function LineNumbers({line, position}: {line: Move[]; position: Position}) {
  const {board} = position;
  return (
    <>
      {line.map(
        (move, i) =>
          line.lastIndexOf(move) === i &&
          !!board.get(vertexOf(move, board)) && (
            <At key={i} point={move} size={board}>
              <Label class={`number ${inkOn(position, move)}`} text={String(i + 1)} size={0.52} />
            </At>
          ),
      )}
    </>
  );
}

/** A square in the owner's colour, as large as the ownership is sure. Living stones get none. */
export function Ownership({owners, position: {board}}: {owners: number[]; position: Position}) {
  return (
    <g class="ownership">
      {owners.map((share, point) => {
        const [x, y] = vertexOf(point, board);
        if (Math.abs(share) < 0.15 || board.get([x, y]) === Math.sign(share)) return null;
        const side = 0.44 * Math.abs(share);
        return (
          <rect
            key={point}
            class={share > 0 ? 'black' : 'white'}
            x={x - side / 2}
            y={y - side / 2}
            width={side}
            height={side}
            rx={0.04}
          />
        );
      })}
    </g>
  );
}
