// Shudan's board, as wide as its parent, with a layer for marks and a cursor for the keyboard. Where
// its points are smaller than a finger, a tap only aims.
import {Goban} from '@sabaki/shudan';
import type {ComponentChildren} from 'preact';
import {useMemo, useRef, useState} from 'preact/hooks';
import type {Color, Size} from '../api';
import {COLUMNS, colorName, moveName} from '../format';
import {type Position, stoneAt, vertexOf} from '../game';
import {useWidth} from '../hooks';
import {AimBar} from './AimBar';
import {At, Label} from './marks';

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

// Pixels between points.
const SMALLEST_WITH_COORDINATES = 14;
const SMALLEST_FOR_A_FINGER = 34;
// Shudan's rim, and the strip for coordinates on the left and below, in distances between points.
const RIM = 0.25;
const STRIP = 0.5;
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

function Coordinates({size: {width, height}, unit}: {size: Size; unit: number}) {
  const fontSize = Math.min(0.5, 13 / unit);
  const beside = 0.5 + (RIM + STRIP) / 2 - 0.05;
  const label = (text: string, x: number, y: number) => (
    <g key={text} transform={`translate(${x},${y})`}>
      <Label class="coordinate" text={text} size={fontSize} />
    </g>
  );
  return (
    <>
      {Array.from({length: width}, (_, x) => label(COLUMNS.charAt(x), x, height - 1 + beside))}
      {Array.from({length: height}, (_, y) => label(String(height - y), -beside, y))}
    </>
  );
}

function Crosshair({point, size}: {point: number; size: Size}) {
  const [x, y] = vertexOf(point, size);
  return (
    <path class="crosshair" d={`M-.5,${y}H${size.width - 0.5}M${x},-.5V${size.height - 0.5}`} />
  );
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
  const stones = useMemo(() => board.signMap.join(), [board]);
  // An aim lapses when the stones change.
  const [aim, setAim] = useState<{point: number; stones: string}>();
  const aimed = onPick && aim?.stones === stones ? aim.point : undefined;
  const isTouch = useRef(false);

  const side = Math.max(width, height);
  const strip = pixels / (side + 2 * RIM + STRIP) >= SMALLEST_WITH_COORDINATES ? STRIP : 0;
  const unit = Math.max(Math.floor(pixels / (side + 2 * RIM + strip)), 1);
  const goban = useMemo(
    () => (
      <Goban
        signMap={board.signMap}
        vertexSize={unit}
        dimmedVertices={dead?.map((point) => vertexOf(point, board))}
        innerProps={{'aria-hidden': true}}
      />
    ),
    [stones, width, unit, dead?.join()],
  );

  const spoken = (point: number) => {
    const stone = stoneAt(position, point);
    return [moveName(point, board), stone ? colorName(stone) : 'empty', describe?.(point)]
      .filter(Boolean)
      .join(', ');
  };
  const hover = (point?: number) => {
    if (point === hovered) return;
    setHovered(point);
    onPoint?.(point);
  };
  const pick = (point: number) => {
    setAim(undefined);
    onPick?.(point);
  };
  const onClick = (event: MouseEvent) => {
    const point = pointUnder(event, board);
    if (point === undefined) return;
    if (isTouch.current && unit < SMALLEST_FOR_A_FINGER) {
      if (point === aimed) pick(point);
      else setAim({point, stones});
    } else if (event.detail < 2) {
      pick(point);
    }
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const direction = DIRECTIONS[event.key];
    if (direction) {
      setCursor(stepped(cursor, direction, board));
      onPoint?.(stepped(cursor, direction, board));
    } else if (event.key === 'Enter' || event.key === ' ') {
      pick(cursor);
    } else {
      return;
    }
    event.preventDefault();
    event.stopPropagation();
  };
  const shadowed = aimed ?? hovered;
  const framed = aimed ?? (isFocused ? cursor : undefined);

  return (
    <div ref={element} class="board-frame">
      <div
        class={width === height && side < 15 ? 'board small' : 'board'}
        style={{paddingLeft: strip * unit, paddingBottom: strip * unit}}
        role="application"
        aria-label={`${label}. Arrow keys move the cursor${onPick ? ', and Enter picks a point' : ''}.`}
        tabIndex={0}
        // A click leaves the arrow keys to the page, which steps through moves with them.
        onMouseDown={(event) => {
          event.preventDefault();
          if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
        }}
        onPointerDown={(event) => (isTouch.current = event.pointerType === 'touch')}
        onClick={onClick}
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
          viewBox={`${-RIM - strip - 0.5} ${-RIM - 0.5} ${width + 2 * RIM + strip} ${height + 2 * RIM + strip}`}
          aria-hidden="true"
        >
          {strip > 0 && <Coordinates size={board} unit={unit} />}
          {aimed !== undefined && <Crosshair point={aimed} size={board} />}
          {ghost && shadowed !== undefined && !stoneAt(position, shadowed) && (
            <At point={shadowed} size={board}>
              <circle class={`ghost ${ghost > 0 ? 'black' : 'white'}`} r={0.46} />
            </At>
          )}
          {children}
          {framed !== undefined && (
            <At point={framed} size={board}>
              <rect class="cursor" x={-0.5} y={-0.5} width={1} height={1} rx={0.15} />
            </At>
          )}
        </svg>
        <span class="unseen" aria-live="polite">
          {isFocused && spoken(cursor)}
        </span>
      </div>
      {aimed !== undefined && (
        <AimBar
          label={`${ghost && !stoneAt(position, aimed) ? 'Play' : 'Pick'} ${moveName(aimed, board)}`}
          onNudge={(key) =>
            setAim({point: stepped(aimed, DIRECTIONS[key] ?? [0, 0], board), stones})
          }
          onConfirm={() => pick(aimed)}
          onCancel={() => setAim(undefined)}
        />
      )}
    </div>
  );
}
