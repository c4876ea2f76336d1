#include "go/regions.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <vector>

#include "base/random.h"

namespace kiai::go {
namespace {

TEST(Regions, MatchLabelsSpreadPointByPoint) {
  Random random(1);
  for (int round = 0; round < 150; ++round) {
    const auto side = [&] {
      return round % 3 == 0 ? kMaxSide : kMinSide + static_cast<int>(random.below(18));
    };
    const Board board(BoardSize{side(), side()});
    // Each point that belongs ends with the lowest point of its region.
    std::vector<int> expected(board.area());
    std::iota(expected.begin(), expected.end(), 0);
    for (int& label : expected) label = static_cast<int>(random.below(10)) < round % 7 ? -1 : label;
    for (std::vector<int> before; before != expected;) {
      before = expected;
      for (Point point = 0; point < board.area(); ++point) {
        for (const Point other : board.neighbors(point)) {
          if (expected[other] >= 0) expected[point] = std::min(expected[point], expected[other]);
        }
      }
    }

    std::vector<int> actual(board.area(), -1);
    const auto belongs = [&](Point point) { return expected[point] >= 0; };
    for_each_region(board, belongs, [&](std::span<const Point> region) {
      for (const Point point : region) ASSERT_EQ(std::exchange(actual[point], region.front()), -1);
    });
    ASSERT_EQ(actual, expected) << round;
  }
}

}  // namespace
}  // namespace kiai::go
