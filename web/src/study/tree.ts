// A game's nodes, linked for walking.
import type {Color} from '../api';
import {type Position, boardOf} from '../game';
import type {NodeJson, TreeJson} from '../types';

export interface Node extends Omit<NodeJson, 'parent'> {
  parent?: Node;
  /** The first goes on with the line. */
  children: Node[];
  depth: number;
  isMain: boolean;
}

export class Tree {
  readonly root: Node;
  readonly nodes: Node[] = [];
  private readonly byId = new Map<number, Node>();

  constructor(readonly facts: TreeJson) {
    for (const json of facts.nodes) {
      const parent = this.nodes[json.parent];
      const isMain = !parent || (parent.isMain && parent.children.length === 0);
      const node: Node = {
        ...json,
        parent,
        children: [],
        depth: parent ? parent.depth + 1 : 0,
        isMain,
      };
      parent?.children.push(node);
      this.nodes.push(node);
      this.byId.set(node.id, node);
    }
    this.root = this.nodes[0] as Node;
  }

  find = (id: number) => this.byId.get(id);

  positionAt(node: Node): Position {
    const stones = Array<Color | 0>(this.facts.width * this.facts.height).fill(0);
    for (const {changes = []} of pathTo(node))
      for (const [point, color] of changes) stones[point] = color;
    return {board: boardOf(stones, this.facts), toMove: node.toMove, last: node.play};
  }
}

export function pathTo(node: Node): Node[] {
  const path: Node[] = [];
  for (let step: Node | undefined = node; step; step = step.parent) path.push(step);
  return path.reverse();
}

/** Such a node only marks the end of a game that has variations beyond its last move. */
const isBlankEnd = ({play, changes, comment, marks, children}: Node) =>
  !(play ?? changes ?? comment ?? marks) && children.length === 0;

/** From the root through `node`, and on along each first child. */
export function lineThrough(node: Node): Node[] {
  const line = pathTo(node);
  for (let next = node.children[0]; next && !isBlankEnd(next); next = next.children[0])
    line.push(next);
  return line;
}
