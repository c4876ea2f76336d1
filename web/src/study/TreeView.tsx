// The whole tree, with a column for each step. Only the part in view is drawn.
import {useLayoutEffect, useMemo, useRef, useState} from 'preact/hooks';
import {isMistake} from '../components/verdicts';
import type {Findings} from '../types';
import type {Node, Tree} from './tree';
import type {Study} from './useStudy';

const STEP = 26;
const MOST_ROWS = 5;
const MOST_COLUMNS = 48;

/** Each line takes the first row that is free all along it. Later forks go first, so none cross. */
function layOut(tree: Tree) {
  const rows = new Map<Node, number>();
  const columns: Node[][] = [];
  const freeRows: number[] = [];
  for (const starts = [tree.root]; starts.length > 0;) {
    const line: Node[] = [];
    for (let node = starts.pop(); node; node = node.children[0]) line.push(node);
    const fork = line[0]?.parent;
    const row = line.reduce(
      (least, {depth}) => Math.max(least, freeRows[depth] ?? 0),
      fork ? (freeRows[fork.depth] ?? 0) : 0,
    );
    if (fork) freeRows[fork.depth] = row + 1;
    for (const node of line) {
      rows.set(node, row);
      freeRows[node.depth] = row + 1;
      (columns[node.depth] ??= []).push(node);
      for (const child of node.children.slice(1).reverse()) starts.push(child);
    }
  }
  return {rows, columns, height: freeRows.reduce((most, row) => Math.max(most, row), 1)};
}

export function TreeView({study, findings}: {study: Study; findings?: Findings}) {
  const {tree, node: current, goTo} = study;
  const {rows, columns, height} = useMemo(() => layOut(tree), [tree]);
  const frame = useRef<HTMLDivElement>(null);
  const [corner, setCorner] = useState({column: 0, row: 0});
  const x = (node: Node) => (node.depth + 0.5) * STEP;
  const y = (node: Node) => ((rows.get(node) ?? 0) + 0.5) * STEP;
  useLayoutEffect(() => {
    const box = frame.current;
    box?.scrollTo(x(current) - box.clientWidth / 2, y(current) - box.clientHeight / 2);
  }, [current.id]);

  const inColumns = columns
    .slice(Math.max(corner.column - 1, 0), corner.column + MOST_COLUMNS)
    .flat();
  const top = (corner.row - 1) * STEP;
  const bottom = (corner.row + MOST_ROWS + 2) * STEP;
  const drawn = inColumns.filter((node) => y(node) > top && y(node) < bottom);
  const joined = inColumns.filter((node) => y(node) > top && y(node.parent ?? node) < bottom);
  return (
    <div
      ref={frame}
      class="tree"
      style={{height: Math.min(height, MOST_ROWS) * STEP + 14}}
      role="img"
      aria-label="The tree of variations. The up and down keys change the variation."
      tabIndex={-1}
      onScroll={({currentTarget: {scrollLeft, scrollTop}}) =>
        setCorner({column: Math.floor(scrollLeft / STEP), row: Math.floor(scrollTop / STEP)})
      }
    >
      <svg width={columns.length * STEP} height={height * STEP}>
        <path
          d={joined
            .map((node) =>
              node.parent ? `M${x(node.parent)},${y(node.parent)}V${y(node)}H${x(node)}` : '',
            )
            .join('')}
        />
        {drawn.map((node) => (
          <g
            key={node.id}
            class={node === current ? 'current' : ''}
            transform={`translate(${x(node)},${y(node)})`}
            onClick={() => goTo(node)}
          >
            <rect class="place" x={-STEP / 2} y={-STEP / 2} width={STEP} height={STEP} rx={6} />
            {node.play ? (
              <>
                <circle class={node.play.color > 0 ? 'black' : 'white'} r={9.5} />
                <text class={node.play.color > 0 ? 'on-black' : 'on-white'}>{node.moves}</text>
              </>
            ) : (
              <rect class="set-up" x={-5} y={-5} width={10} height={10} rx={2} />
            )}
            {node.comment && <circle class="said" cx={8} cy={-8} r={3} />}
            {isMistake(findings?.outlooks[node.id]?.grade) && (
              <path class="blamed" d="M8,5l4,7h-8Z" />
            )}
          </g>
        ))}
      </svg>
    </div>
  );
}
