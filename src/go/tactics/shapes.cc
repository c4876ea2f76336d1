#include "go/tactics/shapes.h"

#include <algorithm>

#include "go/regions.h"

namespace kiai::go {
namespace {

// Three points along one edge from the corner, and one along the other. It dies in a ko that the
// attacker starts when there are no threats left.
bool is_bent_four_in_corner(const Geometry& geometry, const PointSet& space) {
  int corners = 0;
  int on_edge = 0;
  space.for_each([&](Point point) {
    const std::span<const Point> neighbors = geometry.neighbors(point);
    on_edge += static_cast<int>(neighbors.size() == 3);
    corners +=
        static_cast<int>(neighbors.size() == 2 && space[neighbors[0]] && space[neighbors[1]]);
  });
  return space.count() == 4 && corners == 1 && on_edge == 3;
}

}  // namespace

PointSet points_owned(const Ownership& owners, Color owner) {
  PointSet points;
  for (Point point = 0; point < kMaxArea; ++point) {
    if (owners[point] == owner) points.set(point);
  }
  return points;
}

PointSet stones_lost(const Board& board, const Ownership& owners) {
  return (board.points_of(Color::kBlack) & points_owned(owners, Color::kWhite)) |
         (board.points_of(Color::kWhite) & points_owned(owners, Color::kBlack));
}

Board without_stones(const Board& board, const PointSet& stones) {
  Ownership rest = board.stones();
  stones.for_each([&](Point point) { rest[point] = Color::kEmpty; });
  return {board.size(), rest};
}

PointSet chain_at(const Board& board, Point stone) {
  PointSet chain;
  board.for_each_stone(stone, [&](Point point) { chain.set(point); });
  return chain;
}

PointSet liberties_of(const Board& board, const PointSet& stones) {
  return board.geometry().around(stones) & board.points_of(Color::kEmpty);
}

bool is_self_atari(const Board& board, Point point, Color color) {
  PointSet stones = just(point);
  int empty = 0;
  for (const Point neighbor : board.neighbors(point)) {
    const Color there = board.at(neighbor);
    const bool captures = there == opponent(color) && board.liberties(neighbor) == 1;
    const bool has_room = there == color && board.liberties(neighbor) > 2;
    if (captures || has_room || (there == Color::kEmpty && ++empty > 1)) return false;
    if (there == color) stones |= chain_at(board, neighbor);
  }
  return (liberties_of(board, stones) - stones).count() <= 1;
}

bool is_among_own_stones(const Board& board, Point point, Color color) {
  return std::ranges::all_of(board.neighbors(point),
                             [&](Point neighbor) { return board.at(neighbor) == color; });
}

bool joins_chains(const Board& board, Point point, Color color) {
  Point first = kNoMove;
  for (const Point neighbor : board.neighbors(point)) {
    if (board.at(neighbor) != color) continue;
    if (first == kNoMove) first = board.chain_of(neighbor);
    if (first != board.chain_of(neighbor)) return true;
  }
  return false;
}

bool is_false_eye(const Board& board, Point point, Color player) {
  const BoardSize size = board.size();
  int enemies = 0;
  bool at_edge = false;
  for (const int x : {size.x_of(point) - 1, size.x_of(point) + 1}) {
    for (const int y : {size.y_of(point) - 1, size.y_of(point) + 1}) {
      const bool on_board = x >= 0 && x < size.width && y >= 0 && y < size.height;
      at_edge |= !on_board;
      if (on_board && board.at(size.point(x, y)) == opponent(player)) ++enemies;
    }
  }
  return enemies >= (at_edge ? 1 : 2);
}

// Such a shape is a point with its neighbours, plus at most the one that completes a square.
bool is_killing_shape(const Geometry& geometry, const PointSet& space) {
  int link_ends = 0;
  int most_links = 0;
  space.for_each([&](Point point) {
    const auto links = static_cast<int>(std::ranges::count_if(
        geometry.neighbors(point), [&](Point other) { return space[other]; }));
    link_ends += links;
    most_links = std::max(most_links, links);
  });
  const int points = space.count();
  return points == most_links + 1 || (points == most_links + 2 && link_ends == 2 * points) ||
         is_bent_four_in_corner(geometry, space);
}

bool is_killing_sacrifice(const Board& board, Point point, Color color) {
  if (board.is_suicide(point, color)) return false;
  Board after = board;
  after.place(point, color);
  const PointSet chain = chain_at(after, point);
  bool gives_atari = false;
  bool touches_strength = false;
  (after.geometry().around(chain) & after.points_of(opponent(color))).for_each([&](Point stone) {
    gives_atari |= after.liberties(stone) == 1;
    touches_strength |= after.liberties(stone) > 2;
  });
  return gives_atari && !touches_strength && is_killing_shape(after.geometry(), chain);
}

PointSet stones_without_room(const Board& board, const PointSet& safe) {
  const Geometry& geometry = board.geometry();
  PointSet doomed;
  for (const Color player : {Color::kBlack, Color::kWhite}) {
    // A wall needs two liberties of its own, or it could not afford to fill the shared ones.
    const PointSet shared = liberties_of(board, board.points_of(player) - safe);
    PointSet walls;
    for_each_chain(board, [&](const PointSet& chain, Color color) {
      const bool is_safe_enemy = color != player && (chain & safe).any();
      if (is_safe_enemy && (liberties_of(board, chain) - shared).count() >= 2) walls |= chain;
    });
    for_each_region(geometry, geometry.all_points() - walls, [&](const PointSet& region) {
      const PointSet stones = region & board.points_of(player);
      // No eye can lie beside a wall, and two eyes cannot touch.
      const PointSet room = region - stones - geometry.around(walls);
      const bool is_pair = room.count() == 2 && (geometry.around(room) & room).any();
      if ((room.count() <= 1 || is_pair) && (stones & safe).none()) doomed |= stones;
    });
  }
  return doomed;
}

}  // namespace kiai::go
