#include "go/rules/recent_turns.h"

#include <span>

namespace kiai::go {
namespace {

void refill(Ownership& stones, const Board& board, Point point, Color color) {
  if (stones[point] != Color::kEmpty) return;
  stones[point] = color;
  for (const Point neighbor : board.neighbors(point)) refill(stones, board, neighbor, color);
}

}  // namespace

int RecentTurns::alternating(Color to_move) const {
  int count = 0;
  while (count < kLength && turns_[count].mover == opponent(to_move)) {
    to_move = turns_[count++].mover;
  }
  return count;
}

Ownership RecentTurns::take_back(const Board& board, int count) const {
  Ownership stones = board.stones();
  for (const Turn& turn : std::span(turns_).first(count)) {
    if (!turn.placed) continue;
    if (turn.suicided) refill(stones, board, turn.move, turn.mover);
    const std::span<const Point> sides = board.neighbors(turn.move);
    for (std::size_t side = 0; side < sides.size(); ++side) {
      const bool captured = (turn.captured_sides >> side & 1) != 0;
      if (captured) refill(stones, board, sides[side], opponent(turn.mover));
    }
    stones[turn.move] = Color::kEmpty;
  }
  return stones;
}

}  // namespace kiai::go
