// The engine's judgement of time, life and handicap points.
#include <gmock/gmock.h>

#include <cmath>

#include "engine/free_handicap.h"
#include "engine/stone_status.h"
#include "go/handicap.h"
#include "search/time_control.h"
#include "support/boards.h"

namespace kiai {
namespace {

double budget_of(const Clock& clock, double lag = 0) { return clock.budget(50, lag); }

TEST(Clock, IsUnlimitedUntilToldOtherwise) {
  Clock clock;
  EXPECT_TRUE(std::isinf(budget_of(clock)));
  clock.set_left(100, 0);
  EXPECT_DOUBLE_EQ(budget_of(clock), 2);
}

TEST(Clock, APeriodWithoutStonesMeansNoLimit) {
  Clock clock({0, 1, 0});
  clock.set_left(0, 0);
  EXPECT_TRUE(std::isinf(budget_of(clock)));
}

TEST(Clock, LeavesTheLagUnused) {
  EXPECT_DOUBLE_EQ(budget_of(Clock({0, 30, 10}), 0.5), 2.5);
  EXPECT_DOUBLE_EQ(budget_of(Clock({0, 30, 10}), 5), 0);
}

TEST(Clock, SharesWhatIsLeftOfAPeriodAndThenStartsTheNext) {
  Clock clock({1, 30, 3});
  clock.spend(7);
  EXPECT_DOUBLE_EQ(budget_of(clock), 12);
  clock.spend(4);
  EXPECT_DOUBLE_EQ(budget_of(clock), 20);
  clock.spend(1);
  EXPECT_DOUBLE_EQ(budget_of(clock), 10);
}

TEST(Clock, JapanesePeriodsAreNotStones) {
  Clock clock({0, 30, 1, true});
  clock.set_left(30, 5);
  EXPECT_DOUBLE_EQ(budget_of(clock), 30);
}

TEST(Clock, SpendingEveryBudgetNeverLosesOnAbsoluteTime) {
  Clock clock({60});
  double used = 0;
  for (int move = 0; move < 300; ++move) {
    used += budget_of(clock);
    clock.spend(budget_of(clock));
  }
  EXPECT_THAT(used, testing::AllOf(testing::Gt(50), testing::Lt(60)));
}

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
