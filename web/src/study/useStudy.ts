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
  /** Back to where the variation left the main line. */
  leaveVariation: () => void;
  /** Makes an edit at the node, after any that are under way, and goes to the node that it gives. */
  edit: <T>(name: string, request: object, at?: number) => Promise<(T & {at: number}) | undefined>;
  /** Adds the moves as a variation, and stands at the first. Gives the node of the last. */
  play: (moves: Move[], options?: {at?: number; color?: Color}) => Promise<number | undefined>;
}

/** After any other edit the reader stays, wherever they have gone meanwhile. */
const MOVES_READER = new Set(['play', 'stone', 'mover', 'cut', 'paste']);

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

  const queue = useRef({last: Promise.resolve() as Promise<unknown>, waiting: 0, at: 0}).current;
  function enqueue<T>(name: string, request: object, at: number | undefined, back: number) {
    if (queue.waiting++ === 0) queue.at = here.id;
    const done = queue.last.then(async () => {
      try {
        const answer = await call<T & {at: number}>(`edit/${name}`, {
          id,
          at: at ?? queue.at,
          ...request,
        });
        await refresh();
        if (MOVES_READER.has(name)) setSpot({at: (queue.at = answer.at), via: answer.at, back});
        return answer;
      } catch (error) {
        complain(error);
      } finally {
        queue.waiting--;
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
    leaveVariation,
    edit: (name, request, at) => enqueue(name, request, at, 0),
    play: async (moves, {at, color} = {}) =>
      (await enqueue('play', {line: moves, color}, at, moves.length - 1))?.at,
  };
}
