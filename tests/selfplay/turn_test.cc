// The formulas by which a self-play turn is searched, played, weighted and given up.
#include <gmock/gmock.h>

#include "play/move_temperature.h"
#include "selfplay/resignation.h"
#include "selfplay/surprise.h"
#include "selfplay/turn_plan.h"

namespace kiai::test {
namespace {

using namespace selfplay;

constexpr go::BoardSize kNineByNine{9, 9};
constexpr mcts::SearchParams kExploring{
    .root_fpu_reduction = 0, .root_temperature = 1.1F, .root_noise = 0.25F, .forced_playouts = 2};

TEST(TurnPlan, AFastSearchIsShortCleanAndNotRecorded) {
  const TurnPlanner planner(
      {.full_share = 0.25F, .fast_simulations = 100, .tree_reuse = TreeReuse::kFast}, kExploring,
      kNineByNine, 0);
  Random random(1);
  int full = 0;
  for (int i = 0; i < 4000; ++i) {
    const TurnPlan plan = planner.plan(10, 600, random);
    const auto facts = std::tuple(plan.simulations, plan.keeps_tree, plan.search.root_noise,
                                  plan.search.forced_playouts, plan.search.root_temperature,
                                  plan.search.root_fpu_reduction);
    ASSERT_EQ(facts, plan.is_recorded ? std::tuple(600, false, 0.25F, 2.0F, 1.1F, 0.0F)
                                      : std::tuple(100, true, 0.0F, 0.0F, 1.0F, 0.2F));
    full += plan.is_recorded ? 1 : 0;
  }
  EXPECT_NEAR(full, 1000, 100);
}

TEST(TurnPlan, RootTemperatureFadesWithAHalfLifeOfOneBoardWidth) {
  Random random(1);
  const EffortParams effort{.early_root_temperature = 1.25F};
  const TurnPlanner puct(effort, kExploring, kNineByNine, 0);
  EXPECT_FLOAT_EQ(puct.plan(0, 8, random).search.root_temperature, 1.25F);
  EXPECT_FLOAT_EQ(puct.plan(18, 8, random).search.root_temperature, 1.1F + 0.15F / 4);
  const TurnPlanner gumbel(effort, {.root = mcts::RootRule::kGumbel}, kNineByNine, 0);
  EXPECT_FLOAT_EQ(gumbel.plan(9, 8, random).search.gumbel_temperature, 1.125F);
}

TEST(TurnPlan, ADecidedGameIsSearchedByTheDoubtThatRemains) {
  const auto simulations_at = [](float decided_win_rate, float value) {
    TurnPlanner planner({.decided_win_rate = decided_win_rate}, {}, kNineByNine, 0);
    for (int turn = 0; turn < 5; ++turn) planner.observe(value);
    Random random(1);
    return planner.plan(5, 108, random).simulations;
  };
  EXPECT_NEAR(simulations_at(0.05F, 0.95F), 58, 1);
  EXPECT_EQ(simulations_at(0.05F, 0.8F), 108);
  EXPECT_EQ(simulations_at(0, 1), 108);
}

// Move 0 is the choice. Move 1 gives up 5% of win rate and move 2 30%; move 3 has no visit.
mcts::SearchResult four_moves() {
  return {.moves = {{0, 0, 4, {0.2F}}, {1, 0, 3, {0.1F}}, {2, 0, 2, {-0.4F}}, {3, 0, 0, {0.2F}}},
          .policy = {0.4F, 0.3F, 0.2F, 0.1F}};
}

void expect_shares(const play::MoveTemperature& chooser, float temperature,
                   const std::vector<double>& expected) {
  constexpr int kDraws = 100'000;
  const mcts::SearchResult result = four_moves();
  Random random(1);
  std::vector<double> shares(4);
  for (int i = 0; i < kDraws; ++i) {
    shares.at(chooser.choose(result, temperature, random)) += 1.0 / kDraws;
  }
  EXPECT_THAT(shares, testing::Pointwise(testing::DoubleNear(0.007), expected));
}

TEST(MoveTemperature, DrawsByAPowerOfThePolicy) {
  expect_shares({}, 1, {0.4, 0.3, 0.2, 0.1});
  expect_shares({}, 0.5F, {16.0 / 30, 9.0 / 30, 4.0 / 30, 1.0 / 30});
  expect_shares({}, 0, {1, 0, 0, 0});
}

TEST(MoveTemperature, NeverGivesUpMoreThanTheLimit) {
  expect_shares({.loss_limit = 0.06F}, 1, {4.0 / 7, 3.0 / 7, 0, 0});
  expect_shares({.loss_limit = 0.04F}, 1, {1, 0, 0, 0});
}

TEST(MoveTemperature, StepsOrFadesAfterTheEarlyPhase) {
  EXPECT_EQ(play::MoveTemperature().at(-1, kNineByNine), 1);
  EXPECT_EQ(play::MoveTemperature().at(0, kNineByNine), 0);
  const play::MoveTemperature fading{.early = 0.8F, .late = 0.2F, .half_life = 1};
  EXPECT_FLOAT_EQ(fading.at(0, {19, 19}), 0.8F);
  EXPECT_FLOAT_EQ(fading.at(19, {19, 19}), 0.5F);
}

TEST(Surprise, IsTheDivergenceOfThePolicyFromThePrior) {
  const mcts::SearchResult result{.moves = {{0, 0}, {1, std::log(1.0F / 9)}}, .policy = {0, 1}};
  EXPECT_NEAR(policy_surprise(result, {}), std::log(10), 1e-5);
  EXPECT_NEAR(policy_surprise(result, {.root = mcts::RootRule::kGumbel, .gumbel_temperature = 2}),
              std::log(4), 1e-5);
  EXPECT_NEAR(policy_surprise({.moves = result.moves, .policy = {0.9F, 0.1F}}, {}), 0, 1e-5);
}

// Only every other turn has a policy.
data::GameRecord game_with_policies(int count) {
  data::GameRecord game;
  for (int i = 0; i < 2 * count; ++i) {
    game.add_turn(go::kPass, 1, 0, 0);
    if (i % 2 == 1) game.add_policy_entry(go::kPass, 1);
  }
  return game;
}

TEST(Surprise, SharesOutHalfOfTheRows) {
  constexpr int kGames = 4000;
  Random random(1);
  std::vector<double> rows(6);
  for (int i = 0; i < kGames; ++i) {
    data::GameRecord game = game_with_policies(3);
    weigh_by_surprise(game, std::vector{0.0F, 0.2F, 1.0F}, 0.5F, random);
    for (int turn = 0; turn < 6; ++turn) rows[turn] += game.turns[turn].rows / double{kGames};
  }
  EXPECT_THAT(rows,
              testing::Pointwise(testing::DoubleNear(0.03), {0.0, 0.5, 0.0, 0.75, 0.0, 1.75}));
}

TEST(Surprise, StaysWithinWhatARecordHolds) {
  data::GameRecord game = game_with_policies(40);
  std::vector<float> surprises(40);
  Random random(1);
  weigh_by_surprise(game, surprises, 1, random);
  EXPECT_EQ(game.row_count(), 40);
  surprises[0] = 1;
  weigh_by_surprise(game, surprises, 1, random);
  EXPECT_EQ(game.row_count(), data::GameRecord::kMostRowsATurn);
}

TEST(Resignation, TheThresholdIsAPercentileOfTheRecentWinnersLowestWinRates) {
  ResignThreshold threshold({.below = 0.2F});
  for (int i = 1; i < ResignThreshold::kLeastChecks; ++i) threshold.add_check(0, 0.001F);
  EXPECT_EQ(threshold.summary().threshold, 0);
  for (int i = 0; i < 500; ++i) threshold.add_check(0.1F, static_cast<float>(i) / 500);
  EXPECT_FLOAT_EQ(threshold.summary().threshold, 0.05F);
  EXPECT_FLOAT_EQ(threshold.summary().false_share, 0.1F);
  EXPECT_EQ(threshold.summary().games_checked, 499 + ResignThreshold::kLeastChecks);
  for (int i = 0; i < 500; ++i) threshold.add_check(0.1F, 0.4F);
  EXPECT_FLOAT_EQ(threshold.summary().threshold, 0.2F);
}

TEST(Resignation, ItIsFalseIfThePlayerWouldHaveWonOrDrawn) {
  const auto false_share = [](float black_lead) {
    ResignThreshold threshold({.below = 0.1F, .no_resign_share = 1, .false_share = 1});
    Random random(1);
    ResignWatch watch(threshold, random);
    go::Position position({2, 2}, {});
    position.play(0);
    watch.observe(position, -0.9F);
    EXPECT_FALSE(watch.resigner());
    watch.finish(black_lead);
    return threshold.summary().false_share;
  };
  EXPECT_EQ(false_share(1), 0);
  EXPECT_EQ(false_share(0), 1);
  EXPECT_EQ(false_share(-1), 1);
}

}  // namespace
}  // namespace kiai::test
