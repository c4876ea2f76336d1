#include "go/rules/encore.h"

#include "base/random.h"

namespace kiai::go {

void Encore::begin_next_phase(const Board& board) {
  ++phase_;
  marks_ = {};
  marks_key_ = 0;
  phase_key_ = derive_seed(phase_ == kLastPhase ? board.hash() : 0, phase_);
  if (phase_ < kLastPhase) return;
  black_ = board.points_of(Color::kBlack);
  white_ = board.points_of(Color::kWhite);
}

Point Encore::mark_cleared_by(const Board& board, Point point, Color color) const {
  if (marks_key_ == 0) return kNoMove;
  const Point stone = board.at(point) == Color::kEmpty ? board.ko_captured_by(point, color) : point;
  const bool clears = stone != kNoMove && marks_[stone] && board.at(stone) == opponent(color) &&
                      board.is_lone(stone) && board.liberties(stone) == 1;
  return clears ? stone : kNoMove;
}

void Encore::toggle_mark(Point stone) {
  marks_.flip(stone);
  marks_key_ ^= derive_seed(kMaxArea, stone);
}

void Encore::drop_marks_of_captured(const Board& board) {
  for (Point point = 0; point < board.area() && marks_key_ != 0; ++point) {
    if (marks_[point] && board.at(point) == Color::kEmpty) toggle_mark(point);
  }
}

}  // namespace kiai::go
