#include "go/tactics/life.h"

#include <algorithm>

#include "go/counting/scoring.h"
#include "go/tactics/benson.h"

namespace kiai::go {
namespace {

Ownership with_pass_alive(Ownership area, const Board& board, bool suicide) {
  for (const Color player : {Color::kBlack, Color::kWhite}) {
    const PointSet points = pass_alive_points(board, player, suicide);
    points.for_each([&](Point point) { area[point] = player; });
  }
  return area;
}

}  // namespace

Ownership pass_alive_area(const Board& board, bool suicide) {
  return with_pass_alive({}, board, suicide);
}

Ownership basic_area(const Board& board, bool as_if_suicide) {
  return with_pass_alive(area_ownership(board), board, as_if_suicide);
}

bool is_settled(const Board& board, const Ownership& pass_alive) {
  return std::none_of(pass_alive.begin(), pass_alive.begin() + board.area(),
                      [](Color owner) { return owner == Color::kEmpty; });
}

Ownership final_ownership(const Position& position) {
  return position.is_over() ? area_ownership(position.board())
                            : basic_area(position.board(), position.rules().suicide);
}

PointSet pointless_moves(const Position& position, const Ownership& pass_alive) {
  const Board& board = position.board();
  PointSet territory;
  PointSet prisoners;
  for (Point point = 0; point < board.area(); ++point) {
    const Color owner = pass_alive[point];
    if (owner == Color::kEmpty || owner == board.at(point)) continue;
    territory.set(point);
    if (owner == position.to_move() && board.at(point) != Color::kEmpty) prisoners.set(point);
  }
  return territory - board.geometry().flood(prisoners, territory);
}

}  // namespace kiai::go
