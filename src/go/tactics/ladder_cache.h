// Remembers each chain's ladder with the points that its reading looked at. The verdict holds on
// any board that agrees on those points, so a move leaves most verdicts standing.
#pragma once

#include <array>
#include <span>

#include "go/rules/board.h"

namespace kiai::go {

struct LadderVerdict {
  bool is_lost_in_atari;
  // Those that catch a chain with two liberties, or kNoMove. A ko ban is not considered.
  std::array<Point, 2> ataris;
};

// Gives a verdict for each of `chains`, which are stones with one or two liberties. Any thread may
// call it.
void judge_ladders(const Board& board, std::span<const Point> chains,
                   std::span<LadderVerdict> verdicts);

}  // namespace kiai::go
