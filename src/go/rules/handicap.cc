#include "go/rules/handicap.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "go/notation.h"

namespace kiai::go {
namespace {

// The corner stones stand on the fourth line, or on the third of a small board.
int margin(int side) { return side >= 13 ? 3 : 2; }

}  // namespace

int max_fixed_handicap(BoardSize size) {
  const int shorter = std::min(size.width, size.height);
  if (shorter < 7) return 0;
  return shorter >= 9 && size.area() % 2 == 1 ? 9 : 4;
}

std::vector<Point> fixed_handicap_points(BoardSize size, int count) {
  const int most = max_fixed_handicap(size);
  if (count < 2 || count > most) {
    throw Error(fmt::format(
        "a {} board has no fixed handicap of {}; {}", format_board_size(size), count,
        most == 0 ? "place the stones freely" : fmt::format("give 2 to {} stones", most)));
  }
  const int left = margin(size.width);
  const int top = margin(size.height);
  const int right = size.width - 1 - left;
  const int bottom = size.height - 1 - top;
  const int mid_x = size.width / 2;
  const int mid_y = size.height / 2;
  std::vector<Point> points{size.point(left, bottom),  size.point(right, top),
                            size.point(left, top),     size.point(right, bottom),
                            size.point(left, mid_y),   size.point(right, mid_y),
                            size.point(mid_x, bottom), size.point(mid_x, top)};
  points.resize(count);
  if (count >= 5 && count % 2 == 1) points.back() = size.point(mid_x, mid_y);
  return points;
}

void HandicapCounter::set_up(const Ownership& stones) {
  is_final_ = last_mover_ != Color::kEmpty;
  if (is_final_) return;
  is_final_ = std::ranges::count(stones, Color::kWhite) > 0;
  set_up_ = is_final_ ? 0 : static_cast<int>(std::ranges::count(stones, Color::kBlack));
}

void HandicapCounter::play(Color color, Move move) {
  if (is_final_) return;
  // Two White turns in a row: the moves are a client's way to set up a position.
  const bool is_position = color == Color::kWhite && last_mover_ == Color::kWhite;
  if (is_position) played_ = 0;
  is_final_ = is_position || white_has_played_;
  last_mover_ = color;
  if (is_final_) return;
  if (color == Color::kBlack && move != kPass) ++played_;
  white_has_played_ = color == Color::kWhite && (move != kPass || set_up_ + played_ >= expected_);
}

}  // namespace kiai::go
