#include "train/recipe/plan.h"

#include <gmock/gmock.h>

#include "base/random.h"

namespace kiai::train {
namespace {

constexpr Hardware kCard{.plays_on_gpu = true, .learns_on_gpu = true, .cores = 16};

// The boards that get games, from start to end.
std::vector<int> planned_widths(const Settings& settings) {
  const Plan plan(settings, kCard);
  PlanState state = plan.first_state();
  std::vector<int> widths;
  for (int percent = 0; percent <= 100; ++percent) {
    state.stage = plan.stage_at(state, percent / 100.0);
    const int width = plan.recipe_for(state).selfplay.largest_played_size().width;
    if (widths.empty() || widths.back() != width) widths.push_back(width);
  }
  return widths;
}

Recipe recipe_after(const Settings& settings, double experience) {
  const Plan plan(settings, kCard);
  PlanState state = plan.first_state();
  state.experience = experience;
  state.stage = plan.stage_at(state, 0.4);
  return plan.recipe_for(state);
}

TEST(Plan, StartsOnBoardsThatAreMuchSmaller) {
  EXPECT_EQ(planned_widths({{"size", "19"}}), (std::vector{9, 13, 19}));
  EXPECT_EQ(planned_widths({{"size", "13"}}), (std::vector{9, 13}));
  EXPECT_EQ(planned_widths({{"size", "11"}}), std::vector{11});
  EXPECT_EQ(planned_widths({{"size", "19x8"}}), std::vector{19});
}

TEST(Plan, KeepsToTheBoardOfARunThatChoosesItsGamesOrItsNet) {
  for (const Settings::value_type& setting : Settings{{"plan", "false"},
                                                      {"gate", "share"},
                                                      {"other-sizes", "none"},
                                                      {"from", "builtin:all"},
                                                      {"teacher", "builtin"},
                                                      {"outside", "games"},
                                                      {"book", "folder"},
                                                      {"architecture", "leela-zero"}}) {
    EXPECT_EQ(planned_widths({{"size", "19"}, setting}), std::vector{19}) << setting.first;
  }
}

TEST(Plan, GrowsTheNetDeepensTheSearchAndSlowsDown) {
  const Recipe young = recipe_after({{"size", "19"}, {"other-sizes", "none"}}, 0);
  const Recipe old = recipe_after({{"size", "19"}, {"other-sizes", "none"}}, 30e6);
  EXPECT_EQ(young.shape, (net::NetShape{6, 64}));
  EXPECT_GT(old.shape.blocks, young.shape.blocks);
  EXPECT_GT(old.shape.channels, young.shape.channels);
  EXPECT_TRUE(old.shape.is_extended);
  EXPECT_EQ(young.selfplay.effort.full_share, 1);
  EXPECT_LT(old.selfplay.effort.full_share, 0.5);
  EXPECT_EQ(young.optimizer.targets.score_horizon, 0);
  EXPECT_GT(old.optimizer.targets.score_horizon, 0);
  EXPECT_GT(old.optimizer.targets.search_value_share, young.optimizer.targets.search_value_share);
  EXPECT_GT(old.simulations_at(0), young.simulations_at(1));
  EXPECT_LT(old.optimizer.learning_rate, young.optimizer.learning_rate);
  EXPECT_GT(old.optimizer.average_decay, young.optimizer.average_decay);
  EXPECT_GT(recipe_after({{"size", "19"}}, 30e6).selfplay.sizes().size(), 2U);
}

TEST(Plan, LeavesAloneWhatTheUserHasChosen) {
  const Recipe recipe = recipe_after({{"size", "19"},
                                      {"blocks", "2"},
                                      {"simulations", "5"},
                                      {"learning-rate", "0.5"},
                                      {"average-decay", "0.25"}},
                                     1e9);
  EXPECT_EQ(recipe.shape, (net::NetShape{2, 64}));
  EXPECT_EQ(recipe.simulations, 5);
  EXPECT_EQ(recipe.optimizer.learning_rate, 0.5);
  EXPECT_EQ(recipe.optimizer.average_decay, 0.25);
  for (const Settings::value_type& setting :
       Settings{{"extended-net", "false"}, {"preset", "pure-zero"}}) {
    const net::NetShape shape = recipe_after({{"size", "19"}, setting}, 1e9).shape;
    EXPECT_FALSE(shape.is_extended) << setting.first;
    EXPECT_GT(shape.channels, 64) << setting.first;
  }
}

TEST(Plan, YieldsToAPreset) {
  EXPECT_EQ(recipe_after({{"preset", "pure-zero"}}, 1e9).selfplay.search.score_weight, 0);
  EXPECT_EQ(recipe_after({{"preset", "leela-zero"}}, 1e9).selfplay.effort.full_share, 1);
}

TEST(Plan, WithoutOneTheRecipeStaysThatOfTheFirstRelease) {
  const Recipe recipe = recipe_after({{"size", "19"}, {"plan", "false"}}, 1e9);
  EXPECT_EQ(recipe.shape, (net::NetShape{6, 96}));
  EXPECT_EQ(recipe.simulations_at(0), 8);
  EXPECT_EQ(recipe.simulations_at(1), 32);
  EXPECT_EQ(recipe.reuse, 4);
  EXPECT_EQ(recipe.optimizer.learning_rate, 1.5e-3F);
  EXPECT_EQ(recipe.optimizer.targets.search_value_share, 0.5);
  EXPECT_FALSE(recipe.selfplay.keeps_scores);
}

TEST(Plan, RisesOnlyWhileThereIsTimeToGainByIt) {
  const Plan plan({}, kCard);
  PlanState state = plan.first_state();
  state.experience = 5e6;
  const int tier = state.stage.tier;
  EXPECT_GT(plan.stage_at(state, 0.4).tier, tier);
  EXPECT_EQ(plan.stage_at(state, 0.7).tier, tier);
  state.extended_at = 0.5;
  EXPECT_GT(plan.stage_at(state, 0.5).tier, tier);
  state.extended_at = 0.95;
  EXPECT_EQ(plan.stage_at(state, 0.95).tier, tier);
}

// The clock jumps back whenever a run gets more minutes.
TEST(Plan, NeverGoesBackWhateverTheClockAndTheMachine) {
  Random random(1);
  for (int side = go::kMinSide; side <= go::kMaxSide; ++side) {
    const Settings settings{{"size", std::to_string(side)}};
    PlanState state = Plan(settings, {}).first_state();
    Recipe before = Plan(settings, {}).recipe_for(state);
    for (state.experience = 1e5; state.experience < 1e9; state.experience *= 3) {
      const Plan plan(settings, random.chance(0.5) ? kCard : Hardware{});
      state.stage = plan.stage_at(state, random.uniform());
      const Recipe now = plan.recipe_for(state);
      EXPECT_GE(now.selfplay.largest_played_size().area(),
                before.selfplay.largest_played_size().area());
      EXPECT_GE(now.simulations, before.simulations);
      before = now;
    }
  }
}

TEST(Plan, SaysWhatIsToCome) {
  const Plan plan({{"size", "19"}}, kCard);
  EXPECT_THAT(
      plan.describe(plan.first_state(), 600),
      testing::ElementsAre(testing::ContainsRegex("9x9 until 1:30.*13x13 until 5:00.*19x19"),
                           testing::ContainsRegex("6x64.*5:00.*10x64 extended")));
  const Plan fixed({{"blocks", "2"}, {"simulations", "5"}}, kCard);
  EXPECT_THAT(fixed.describe(fixed.first_state(), 600), testing::IsEmpty());
}

}  // namespace
}  // namespace kiai::train
