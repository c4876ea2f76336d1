// The last few turns, in a form that is cheap to copy and from which earlier boards can be rebuilt.
// Captured stones are not listed: they stood exactly on the empty region that they left behind.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "go/rules/board.h"

namespace kiai::go {

class RecentTurns {
 public:
  static constexpr int kLength = 7;

  struct Turn {
    std::uint64_t board_hash = 0;  // As it was before the move.
    Move move = kNoMove;
    Point ko_point = kNoMove;  // Likewise.
    Color mover = Color::kEmpty;
    bool placed = false;
    bool suicided = false;
    std::uint8_t captured_sides = 0;  // See Board::Removed.
  };

  // 0 is the last turn.
  const Turn& operator[](int turns_ago) const { return turns_[turns_ago]; }

  void push(const Turn& turn) {
    std::shift_right(turns_.begin(), turns_.end(), 1);
    turns_[0] = turn;
  }

  // How many of the last turns lead up to `to_move`'s with the colours alternating.
  int alternating(Color to_move) const;

  // The stones of `board` with the last `count` turns taken back.
  Ownership take_back(const Board& board, int count) const;

 private:
  std::array<Turn, kLength> turns_{};
};

}  // namespace kiai::go
