// Where the reader is in a game, and the edits that they make there.
import {useLayoutEffect, useMemo, useRef} from 'preact/hooks';
import type {Color, Move} from '../api';
import {complain} from '../components/toasts';
import {call} from '../transport';
import {type Node, type Tree, lineThrough} from './tree';

/** `via` is the deepest node of the line that is being walked, which may lie beyond `at`. */
export interface Spot {
  at: number;
  via: number;
  /** How many moves before `at` to stand, until the tree has that node. */
  back?: number;
}

export interface Study {
  id: string;
  tree: Tree;
  node: Node;
  /** What the arrow keys walk. */
  line: Node[];
  goTo: (node: Node) => void;
  /** To a node that the tree has just gained. */
  jumpTo: (id: number) => void;
  /** Back to where the variation left the main line. */
  leaveVariation: () => void;
  refresh: () => Promise<unknown>;
  /** Makes an edit at the node, after any that are under way, and goes to the node that it gives. */
  edit: <T>(name: string, request: object, at?: number) => Promise<(T & {at: number}) | undefined>;
  /** Tries the moves as a variation, and stands at the first. Gives the node of the last. */
  play: (moves: Move[], options?: {at?: number; color?: Color}) => Promise<number | undefined>;
}

/** After any other edit the reader stays, wherever they have gone meanwhile. */
const MOVES_READER = new Set(['play', 'stone', 'mover', 'cut']);

export function useStudy(
  id: string,
  tree: Tree,
  spot: Spot,
  setSpot: (spot: Spot) => void,
  refresh: () => Promise<unknown>,
): Study {
  // If another page deletes the node, the reader falls back to what is left above it.
  const shown = useRef<Node>();
  let node = tree.find(spot.at);
  for (let old = shown.current; !node && old; old = old.parent) node = tree.find(old.id);
  node ??= tree.root;
  for (let back = spot.back ?? 0; back > 0; back--) node = node.parent ?? node;
  shown.current = node;
  const here = node;
  useLayoutEffect(() => {
    if (here.id !== spot.at) setSpot({at: here.id, via: spot.via});
  });

  const line = useMemo(() => {
    const walked = lineThrough(tree.find(spot.via) ?? here);
    return walked[here.depth] === here ? walked : lineThrough(here);
  }, [tree, spot.via, here]);
  const goTo = (target: Node) =>
    setSpot({
      at: target.id,
      via: line[target.depth] === target ? (line.at(-1) ?? target).id : target.id,
    });
  const leaveVariation = () => {
    const fork = line.slice(0, here.depth + 1).findLast(({isMain}) => isMain) ?? here;
    setSpot({at: fork.id, via: fork.id});
  };

  // Quick clicks are all made on one node, but each belongs where the one before it has led.
  const queue = useRef({
    last: Promise.resolve() as Promise<unknown>,
    moving: 0,
    from: 0,
    to: 0,
  }).current;
  function enqueue<T>(name: string, request: object, at: number | undefined, back: number) {
    const movesReader = MOVES_READER.has(name);
    const follows = queue.moving > 0 && queue.from === here.id;
    if (movesReader && !follows) queue.from = queue.to = here.id;
    if (movesReader) queue.moving++;
    const done = queue.last.then(async () => {
      try {
        const node = at ?? (follows && queue.from === here.id ? queue.to : here.id);
        const answer = await call<T & {at: number}>(`edit/${name}`, {id, at: node, ...request});
        await refresh();
        if (movesReader && queue.from === here.id) queue.to = answer.at;
        if (movesReader) setSpot({at: answer.at, via: answer.at, back});
        return answer;
      } catch (error) {
        complain(error);
      } finally {
        if (movesReader) queue.moving--;
      }
    });
    queue.last = done;
    return done;
  }
  return {
    id,
    tree,
    node: here,
    line,
    goTo,
    jumpTo: (at) => setSpot({at, via: at}),
    leaveVariation,
    refresh,
    edit: (name, request, at) => enqueue(name, request, at, 0),
    play: async (moves, {at, color} = {}) =>
      (await enqueue('play', {line: moves, color, isTry: true}, at, moves.length - 1))?.at,
  };
}
