// Gating, schedules and warnings.
#include <gmock/gmock.h>

#include "base/io/scratch_directory.h"
#include "base/options/config_file.h"
#include "train/loop/advice.h"

namespace kiai::train {
namespace {

TEST(Gate, AShareIsSettledAsSoonAsTheRestCannotChangeIt) {
  const rating::GateParams params{rating::GateParams::Rule::kShare, 400, 0.55F};
  EXPECT_EQ(params.verdict({219, 180, 0}), std::nullopt);
  EXPECT_EQ(params.verdict({219, 0, 2}), true);
  EXPECT_EQ(params.verdict({0, 181, 0}), false);
}

// A win adds 0.0957 and a loss takes 0.1058, until 2.944.
TEST(Gate, AnSprtStopsEarlyEitherWayAndOtherwiseGoesByTheShare) {
  const rating::GateParams params{rating::GateParams::Rule::kSprt, 400, 0.55F};
  EXPECT_EQ(params.verdict({30, 0, 0}), std::nullopt);
  EXPECT_EQ(params.verdict({31, 0, 0}), true);
  EXPECT_EQ(params.verdict({0, 27, 0}), std::nullopt);
  EXPECT_EQ(params.verdict({0, 28, 0}), false);
  EXPECT_EQ(params.verdict({212, 188, 0}), false);
}

TEST(RateSchedule, EachFollowsItsFormula) {
  struct Row {
    const char* name;
    std::array<float, 4> scales;  // At 0, 50%, 80% and the end.
  };
  for (const Row& row :
       {Row{"linear", {1, 1, 0.525F, 0.05F}}, Row{"constant", {1, 1, 1, 1}},
        Row{"cosine", {1, 0.525F, 0.1407F, 0.05F}}, Row{"steps", {1, 1, 0.2236F, 0.05F}}}) {
    const Recipe recipe = Recipe::from({{"schedule", row.name}, {"warmup-steps", "1"}});
    const std::array progress{0.0, 0.5, 0.8, 1.0};
    for (std::size_t i = 0; i < progress.size(); ++i) {
      EXPECT_NEAR(recipe.learning_rate_scale(progress[i], 9), row.scales[i], 1e-4) << row.name;
    }
  }
}

TEST(Recipe, ReadsBackWhatItWritesEvenWithAPathBeyondAscii) {
  const ScratchDirectory scratch;
  for (const char* folder : {"", "棋譜/Köln", "a \"b\"\\c\t"}) {
    Recipe recipe{.replay = {.outside = folder}};
    recipe.complete_for({});
    write_file_atomically(scratch.path() / "recipe.toml", recipe.to_toml());
    EXPECT_EQ(Recipe::from(read_config_file(scratch.path() / "recipe.toml")).to_toml(),
              recipe.to_toml());
  }
  const auto stored = [](const char* folder) {
    return parse_config(Recipe{.replay = {.outside = folder}}.to_toml()).at("outside");
  };
  EXPECT_EQ(stored("no\u00a0space"), "no\u00a0space");
  EXPECT_THROW(stored("K\xf6ln"), UsageError);
}

TEST(Recipe, AsPublishedNamesFilesButNotTheirFolders) {
  const Recipe recipe = Recipe::from(
      {{"from", "/home/ann/best.gz"}, {"book", "/home/ann/even/"}, {"outside", "/home/a:/home/b"}});
  const Settings shown = parse_config(recipe.to_public_toml());
  EXPECT_EQ(shown.at("from"), "best.gz");
  EXPECT_EQ(shown.at("book"), "even");
  EXPECT_EQ(shown.at("outside"), "a:b");
  EXPECT_EQ(Recipe().to_public_toml(), Recipe().to_toml());
}

TEST(Recipe, FindsItsFilesFromAnyFolderAndKeepsWordsAsTheyAre) {
  Recipe recipe;
  Options options;
  recipe.declare(options);
  const std::string here = std::filesystem::current_path().string();
  EXPECT_EQ(
      options.with_absolute_paths({{"from", "a:b"}, {"book", "./c"}, {"outside", "d::/e"}}),
      (Settings{{"from", here + "/a:b"}, {"book", here + "/c"}, {"outside", here + "/d:/e"}}));
  const Settings words{{"from", "builtin:all"}, {"book", "self"}, {"outside", ""}, {"size", "9"}};
  EXPECT_EQ(options.with_absolute_paths(words), words);
}

TEST(Advice, WarnsOfNewSimulationsOnlyAtALowRate) {
  Recipe recipe;
  recipe.complete_for({});
  RunState run{.recipe = recipe.to_toml(), .steps = 1, .seconds = 95, .goal_seconds = 100};
  EXPECT_EQ(warning_about_resuming(run, recipe), "");
  recipe.simulations = 64;
  EXPECT_THAT(warning_about_resuming(run, recipe), testing::HasSubstr("from 12 to 64"));
  run.goal_seconds = 1000;
  EXPECT_EQ(warning_about_resuming(run, recipe), "");
  recipe.optimizer.learning_rate /= 10;
  EXPECT_NE(warning_about_resuming(run, recipe), "");
}

TEST(Advice, DoesNotTakeLosingToTheUntrainedNetForAStall) {
  std::vector<data::NetEntry> nets;
  for (const double elo : {0, -350, -350, -320, -150})
    nets.push_back({.steps = std::ssize(nets), .rating = data::Rating{elo}});
  EXPECT_EQ(warning_about_stalling(nets), "");
}

TEST(Advice, WarnsOnceFourRatingsBringNoGain) {
  std::vector<data::NetEntry> nets;
  for (const double elo : {0, 500, 520, 480, 510}) {
    nets.push_back({.steps = std::ssize(nets), .rating = data::Rating{elo}});
    nets.emplace_back();
    EXPECT_EQ(warning_about_stalling(nets), "");
  }
  nets.push_back({.steps = 10, .rating = data::Rating{495}});
  EXPECT_THAT(warning_about_stalling(nets), testing::HasSubstr("since step 2"));
  nets.back().rating->error = 400;
  EXPECT_EQ(warning_about_stalling(nets), "");
}

TEST(Advice, AStallLastsAQuarterOfTheRun) {
  std::vector<data::NetEntry> nets;
  for (int steps = 10; steps <= 400; steps += 10) {
    nets.push_back({.steps = steps, .rating = data::Rating{std::min(steps, 300) * 1.0}});
    EXPECT_EQ(warning_about_stalling(nets).empty(), steps < 400) << steps;
  }
}

}  // namespace
}  // namespace kiai::train
