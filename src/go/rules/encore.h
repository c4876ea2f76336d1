// What territory scoring adds to a position: the phases in which life and death are played out.
// A ko there has no ban. The stone that takes it is marked, and the opponent must spend a turn on
// clearing the mark before retaking.
#pragma once

#include <cstdint>

#include "go/rules/board.h"

namespace kiai::go {

class Encore {
 public:
  static constexpr int kLastPhase = 2;

  int phase() const { return phase_; }
  void begin_next_phase(const Board& board);
  // kEmpty before the last phase.
  Color stone_at_phase_two(Point point) const {
    return black_[point] ? Color::kBlack : white_[point] ? Color::kWhite : Color::kEmpty;
  }

  bool is_marked(Point point) const { return marks_[point]; }
  // The stone whose mark `color` would clear by playing at `point`, or kNoMove.
  Point mark_cleared_by(const Board& board, Point point, Color color) const;
  void toggle_mark(Point stone);
  void drop_marks_of_captured(const Board& board);

  // Both are 0 before the encore.
  std::uint64_t marks_key() const { return marks_key_; }
  std::uint64_t phase_key() const { return phase_key_; }

 private:
  int phase_ = 0;
  std::uint64_t phase_key_ = 0;
  std::uint64_t marks_key_ = 0;
  PointSet marks_;
  PointSet black_;
  PointSet white_;
};

}  // namespace kiai::go
