// Where GTP 2 puts fixed handicap stones, and how many stones a game was given.
#pragma once

#include <vector>

#include "go/types.h"

namespace kiai::go {

// 9 if both sides are odd and at least 9; 0 if a side is below 7; otherwise 4.
int max_fixed_handicap(BoardSize size);

// Throws unless `count` is from 2 to the board's maximum.
std::vector<Point> fixed_handicap_points(BoardSize size, int count);

// Follows the opening of a game. The handicap is Black's set-up stones and those that Black plays
// before White's first turn.
class HandicapCounter {
 public:
  // 0, or at least 2.
  int stones() const { return set_up_ + played_ >= 2 ? set_up_ + played_ : 0; }

  // Until Black has this many stones, White's passes only fill the turns between them.
  void expect(int stones) { expected_ = stones; }
  int expected() const { return expected_; }

  // Takes the whole board after the edit.
  void set_up(const Ownership& stones);
  void play(Color color, Move move);

 private:
  int expected_ = 0;
  int set_up_ = 0;
  int played_ = 0;
  Color last_mover_ = Color::kEmpty;
  bool white_has_played_ = false;
  bool is_final_ = false;
};

}  // namespace kiai::go
