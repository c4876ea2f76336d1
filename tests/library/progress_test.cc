#include <fmt/format.h>

#include <deque>

#include "library/progress/drills.h"
#include "library/records.h"

namespace kiai::library {
namespace {

using testing::ElementsAre;
using testing::Field;

class Progress : public testing::Test {
 protected:
  // On 4x4 the opening has two moves, and the middle game four.
  GameSummary& add(const char* players, int year, const std::vector<float>& losses) {
    const std::string sgf = fmt::format(
        "(;SZ[4]{}DT[{}];B[aa];W[ba];B[ab];W[bb];B[ac];W[bc];B[da];W[db])", players, year);
    games.push_back(&stored.emplace_back(ListedGame{
        std::to_string(year), summarise(losses.empty() ? saved(sgf) : reviewed(sgf, losses))}));
    return stored.back().summary;
  }

  std::deque<ListedGame> stored;
  std::vector<const ListedGame*> games;
};

TEST_F(Progress, AReportCountsOnlyThatPlayersMovesInEitherColour) {
  add("PB[Bob]PW[ ann ]", 2021, {9, 1, 9, 0, 9, 0, 9, 7});
  add("PB[Ann]PW[Bob]", 2020, {1, 9, 2, 9, 4, 9, 5, 9});
  add("PB[Ann]", 2022, {});
  add("PB[Anna]PW[kiai, level 3]", 2023, {9, 9});
  const PlayerReport report = report_on("ANN", games);
  const auto points = [](float value) { return Field(&Losses::points, value); };
  EXPECT_THAT(report.by_phase, ElementsAre(points(2), points(6), points(12)));
  EXPECT_EQ(report.total.moves, 8);
  EXPECT_EQ(report.by_kind[static_cast<int>(review::Kind::kSlow)].points, 18);
  EXPECT_EQ(report.unreviewed.size(), 1);
  ASSERT_EQ(report.trend.size(), 2);
  EXPECT_EQ(report.trend[0].losses.points, 12);
  ASSERT_EQ(report.costliest.size(), 3);
  EXPECT_EQ(report.costliest[0].game->id, "2021");
  EXPECT_EQ(report.costliest[0].moment->number, 8);
  EXPECT_THAT(players_in(games),
              ElementsAre(Field(&PlayerCount::games, 3), Field(&PlayerCount::name, "Bob"),
                          Field(&PlayerCount::name, "Anna")));
}

TEST_F(Progress, DrillsThatComeBackGoFirstAndTenADayAreNew) {
  for (int year = 2000; year < 2004; ++year)
    add("PB[Ann]", year, {3, 9, 4, 9, 5, 9, static_cast<float>(year - 1990), 9});
  EXPECT_EQ(plan_drills("Ann", games, 100).today.size(), kNewDrillsADay);
  EXPECT_EQ(plan_drills("Ann", games, 100).today[0].moment->points_lost, 13);

  std::vector<Moment>& moments = stored[0].summary.sides[0].moments;
  moments[3].drill = after_answer({}, false, 99);
  moments[2].drill = after_answer({}, true, 100);
  const DrillPlan plan = plan_drills("Ann", games, 100);
  EXPECT_EQ(plan.today.size(), 1 + kNewDrillsADay - 1);
  EXPECT_EQ(plan.today[0].moment, &moments[3]);
  EXPECT_EQ(plan.next_day, 101);
}

TEST(Drills, TheGapsGrowWithEachSuccessAndOnlyTheFirstAnswerCounts) {
  DrillState state{.due_day = 1};
  std::vector<int> gaps;
  for (const bool is_right : {true, true, true, false, true}) {
    const int today = state.due_day;
    state = after_answer(after_answer(state, is_right, today), !is_right, today);
    gaps.push_back(state.due_day - today);
  }
  EXPECT_THAT(gaps, ElementsAre(3, 7, 16, 1, 3));
}

}  // namespace
}  // namespace kiai::library
