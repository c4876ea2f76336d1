// Shudan's board, as wide as its parent, with a layer for marks and a cursor for the keyboard.
import {Goban} from '@sabaki/shudan';
import type {ComponentChildren} from 'preact';
import {useMemo, useState} from 'preact/hooks';
import type {Color, Size} from '../api';
import {colorName, moveName} from '../format';
import {type Position, vertexOf} from '../game';
import {useWidth} from '../hooks';
import {At} from './marks';

interface BoardProps {
  label: string;
  position: Position;
  /** Points that are drawn faint. */
  dead?: number[];
  /** The stone that a click would place. */
  ghost?: Color;
  onPick?: (point: number) => void;
  onPoint?: (point?: number) => void;
  /** More to tell a screen reader about a point. */
  describe?: (point: number) => string | undefined;
  /** Marks, on a grid with one unit between points. */
  children?: ComponentChildren;
}

const SMALLEST_WITH_COORDINATES = 18;
const DIRECTIONS: Record<string, [number, number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

function pointUnder(event: Event, {width}: Size): number | undefined {
  const vertex = (event.target as Element).closest<HTMLElement>('.shudan-vertex');
  return vertex ? Number(vertex.dataset.y) * width + Number(vertex.dataset.x) : undefined;
}

function stepped(point: number, [dx, dy]: [number, number], size: Size): number {
  const [x, y] = vertexOf(point, size);
  const isInside = x + dx >= 0 && x + dx < size.width && y + dy >= 0 && y + dy < size.height;
  return isInside ? point + dy * size.width + dx : point;
}

export function Board({
  label,
  position,
  dead,
  ghost,
  onPick,
  onPoint,
  describe,
  children,
}: BoardProps) {
  const {board} = position;
  const {width, height} = board;
  const [element, pixels] = useWidth();
  const [hovered, setHovered] = useState<number>();
  const [lastCursor, setCursor] = useState(Math.floor(height / 2) * width + Math.floor(width / 2));
  const [isFocused, setFocused] = useState(false);
  const cursor = Math.min(lastCursor, width * height - 1);

  const side = Math.max(width, height);
  const hasCoordinates = pixels / (side + 2) >= SMALLEST_WITH_COORDINATES;
  const rim = hasCoordinates ? 1 : 0.25;
  const unit = Math.max(Math.floor(pixels / (side + 2 * rim)), 1);
  const goban = useMemo(
    () => (
      <Goban
        signMap={board.signMap}
        vertexSize={unit}
        showCoordinates={hasCoordinates}
        dimmedVertices={dead?.map((point) => vertexOf(point, board))}
        innerProps={{'aria-hidden': true}}
      />
    ),
    [board, unit, hasCoordinates, dead],
  );

  const stoneAt = (point: number) => board.get(vertexOf(point, board)) as Color | 0;
  const spoken = (point: number) => {
    const stone = stoneAt(point);
    const state = stone ? colorName(stone) : 'empty';
    return [moveName(point, board), state, describe?.(point)].filter(Boolean).join(', ');
  };
  const hover = (point?: number) => {
    if (point === hovered) return;
    setHovered(point);
    onPoint?.(point);
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const direction = DIRECTIONS[event.key];
    if (direction) {
      setCursor(stepped(cursor, direction, board));
      onPoint?.(stepped(cursor, direction, board));
    } else if (event.key === 'Enter' || event.key === ' ') {
      onPick?.(cursor);
    } else {
      return;
    }
    event.preventDefault();
    event.stopPropagation();
  };

  return (
    <div ref={element} class="board-frame">
      <div
        class={width === height && side < 15 ? 'board small' : 'board'}
        role="application"
        aria-label={`${label}. Arrow keys move the cursor${onPick ? ', and Enter picks a point' : ''}.`}
        tabIndex={0}
        // A click leaves the arrow keys to the page, which steps through moves with them.
        onMouseDown={(event) => event.preventDefault()}
        onClick={(event) => {
          const point = pointUnder(event, board);
          if (point !== undefined) onPick?.(point);
        }}
        onPointerMove={(event) => event.pointerType === 'mouse' && hover(pointUnder(event, board))}
        onPointerLeave={() => hover(undefined)}
        onFocus={() => setFocused(true)}
        onBlur={() => {
          setFocused(false);
          onPoint?.(undefined);
        }}
        onKeyDown={onKeyDown}
      >
        {goban}
        <svg
          class="marks"
          viewBox={`${-rim - 0.5} ${-rim - 0.5} ${width + 2 * rim} ${height + 2 * rim}`}
          aria-hidden="true"
        >
          {ghost && hovered !== undefined && !stoneAt(hovered) && (
            <At point={hovered} size={board}>
              <circle class={`ghost ${ghost > 0 ? 'black' : 'white'}`} r={0.46} />
            </At>
          )}
          {children}
          {isFocused && (
            <At point={cursor} size={board}>
              <rect class="cursor" x={-0.5} y={-0.5} width={1} height={1} rx={0.15} />
            </At>
          )}
        </svg>
        <span class="unseen" aria-live="polite">
          {isFocused && spoken(cursor)}
        </span>
      </div>
    </div>
  );
}
