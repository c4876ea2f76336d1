// Sets of stones, and the local shapes that decide their life and death.
#pragma once

#include "go/rules/board.h"

namespace kiai::go {

inline PointSet just(Point point) {
  PointSet set;
  set.set(point);
  return set;
}

// For kEmpty, this includes the points past the board's area.
PointSet points_owned(const Ownership& owners, Color owner);
// The stones that stand on the opponent's points.
PointSet stones_lost(const Board& board, const Ownership& owners);
Board without_stones(const Board& board, const PointSet& stones);

PointSet chain_at(const Board& board, Point stone);
PointSet liberties_of(const Board& board, const PointSet& stones);

// Calls visit(stones, color) for each chain.
template <class Visit>
void for_each_chain(const Board& board, Visit visit) {
  for (Point point = 0; point < board.area(); ++point) {
    const Color color = board.at(point);
    if (color != Color::kEmpty && board.chain_of(point) == point)
      visit(chain_at(board, point), color);
  }
}

// Whether a stone on the empty `point` would capture nothing and be left in atari.
bool is_self_atari(const Board& board, Point point, Color color);

// Whether all of the point's neighbours are stones of `color`, as in a true or a false eye.
bool is_among_own_stones(const Board& board, Point point, Color color);

// Whether a stone on the empty `point` would connect two chains.
bool joins_chains(const Board& board, Point point, Color color);

// Whether enemy stones hold two of the point's diagonals, or one at the edge.
bool is_false_eye(const Board& board, Point point, Color player);

// Whether a connected space makes only one eye once its vital point is taken (nakade).
bool is_killing_shape(const Geometry& geometry, const PointSet& space);

// Whether a self-atari on the empty `point` is a sacrifice that can kill: it gives atari, has such
// a shape, and its capture would join the enemy to no chain with liberties to spare.
bool is_killing_sacrifice(const Board& board, Point point, Color color);

// The stones that are shut in by `safe` enemy stones, with no room for two eyes.
PointSet stones_without_room(const Board& board, const PointSet& safe);

}  // namespace kiai::go
