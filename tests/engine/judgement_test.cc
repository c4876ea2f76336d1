// The engine's judgement of time, life and handicap points.
#include <gmock/gmock.h>

#include <cmath>

#include "engine/free_handicap.h"
#include "engine/stone_status.h"
#include "go/handicap.h"
#include "support/boards.h"

namespace kiai {
namespace {

// Marks stones a for alive, d for dead and s for seki, given one ownership for every point.
std::string judge(std::string_view diagram, float ownership) {
  const Position position = test::position_from(diagram);
  std::string marks(position.board().area(), '.');
  for (const JudgedChain& chain : judge_chains(position, std::vector(marks.size(), ownership))) {
    for (const Point stone : chain.stones) marks[stone] = "ads"[static_cast<int>(chain.status)];
  }
  return test::draw(position.size(), [&](Point point) { return marks[point]; });
}

TEST(StoneStatus, OwnershipDecidesOpenPositions) {
  EXPECT_EQ(judge("X... ...O", 0.9F), "a... ...d");
  EXPECT_EQ(judge("X... ...O", -0.9F), "d... ...a");
  EXPECT_EQ(judge("X... ...O", 0.1F), "a... ...a");
}

TEST(StoneStatus, PassAliveAreasOverruleOwnership) {
  EXPECT_EQ(judge(".X.O XXXX", -1), ".a.d aaaa");
}

TEST(StoneStatus, ALibertyThatNeitherDaresFillIsSeki) {
  EXPECT_EQ(judge(".X.O. XXXOO", 0), ".s.s. sssss");
}

TEST(FreeHandicap, StartsFromTheFixedPointsAndKeepsOffTheEdge) {
  const BoardSize size{19, 19};
  const std::vector<Point> points = free_handicap_points(size, 20);
  EXPECT_EQ(std::vector(points.begin(), points.begin() + 9), fixed_handicap_points(size, 9));
  for (const Point point : points) EXPECT_EQ(Geometry::of(size).neighbors(point).size(), 4);
}

}  // namespace
}  // namespace kiai
