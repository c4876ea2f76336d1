// What the record itself draws on the board: its marks and labels, and the moves that follow.
import {At, Label, inkOn} from '../components/marks';
import {isMistake} from '../components/verdicts';
import {type Position, stoneAt, vertexOf} from '../game';
import type {Findings, Mark} from '../types';
import type {Study} from './useStudy';

export const MARK_NAMES: Record<string, string> = {
  TR: 'Triangle',
  SQ: 'Square',
  CR: 'Circle',
  MA: 'Cross',
};

export const SHAPES: Record<string, string> = {
  TR: 'M0-.3 .27.17H-.27Z',
  SQ: 'M-.22-.22H.22V.22H-.22Z',
  CR: 'M-.26 0a.26.26 0 1 0 .52 0 .26.26 0 1 0-.52 0',
  MA: 'M-.22-.22.22.22M.22-.22-.22.22',
  SL: 'M-.4-.4H.4V.4H-.4Z',
};

function Drawn({mark: {kind, point, text, end}, position}: {mark: Mark; position: Position}) {
  const ink = inkOn(position, point);
  if (kind === 'AR' || kind === 'LN') {
    const [[x, y], [endX, endY]] = [vertexOf(point, position.board), vertexOf(end, position.board)];
    const length = Math.hypot(endX - x, endY - y);
    const head = kind === 'AR' ? 'm-.3-.2.3.2-.3.2' : '';
    return (
      <path
        class="shape arrow"
        transform={`rotate(${(Math.atan2(endY - y, endX - x) * 180) / Math.PI})`}
        d={`M0 0H${length}${head}`}
      />
    );
  }
  if (kind === 'TB' || kind === 'TW')
    return (
      <rect
        class={kind === 'TB' ? 'black' : 'white'}
        x={-0.16}
        y={-0.16}
        width={0.32}
        height={0.32}
      />
    );
  const letters = [...text];
  return (
    <>
      {!stoneAt(position, point) && <circle class="backing" r={0.38} />}
      {kind === 'LB' ? (
        <Label
          class={`number label ${ink}`}
          text={letters.length > 8 ? `${letters.slice(0, 7).join('')}…` : text}
          size={letters.length > 2 ? 0.36 : 0.56}
        />
      ) : (
        <path class={`shape ${ink}`} d={SHAPES[kind]} />
      )}
    </>
  );
}

export function RecordMarks({
  study,
  position,
  findings,
  showsNext,
}: {
  study: Study;
  position: Position;
  findings?: Findings;
  showsNext: boolean;
}) {
  const {node, line} = study;
  return (
    <>
      {showsNext &&
        node.children.map(
          (child) =>
            child.play && (
              <At key={child.id} point={child.play.move} size={position.board}>
                <circle
                  class={`played ${child === line[child.depth] ? '' : 'other'} ${isMistake(findings?.outlooks[child.id]?.grade) ? 'mistake' : ''}`}
                  r={0.5}
                />
              </At>
            ),
        )}
      {node.marks?.map((mark, i) => (
        <At key={i} point={mark.point} size={position.board}>
          <Drawn mark={mark} position={position} />
        </At>
      ))}
    </>
  );
}
