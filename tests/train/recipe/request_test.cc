#include "train/recipe/request.h"

#include <gmock/gmock.h>

#include "base/error.h"
#include "train/checkpoint/resume.h"

namespace kiai::train {
namespace {

TEST(RecipeRequest, WhatIsChosenBeatsTheRunWhichBeatsThePresetAndTheHardware) {
  const RunState run{.settings = {{"preset", "leela-zero"}, {"batch", "64"}, {"cpuct", "2"}}};
  const RecipeRequest request = with_remembered_settings(run, Settings{{"batch", "32"}});
  const Recipe recipe = request.recipe();
  EXPECT_EQ(recipe.batch, 32);
  EXPECT_EQ(recipe.selfplay.search.cpuct, 2);
  EXPECT_EQ(recipe.simulations, 1600);
  EXPECT_EQ(recipe.early_simulations, 1600);
  EXPECT_EQ(recipe.threads, kAutomatic);
  EXPECT_FALSE(request.chosen().contains("simulations"));
}

TEST(RecipeRequest, AutoAndNoneTakeBackWhatARunRemembers) {
  const RunState run{.settings = {{"batch", "64"}, {"disk-mb", "5"}}};
  for (const Settings& given : {Settings{{"batch", "auto"}, {"disk_mb", "none"}},
                                Settings{{"batch", "0"}, {"disk-mb", "0"}}}) {
    const Recipe recipe = with_remembered_settings(run, given).resolve({.cores = 2});
    EXPECT_EQ(recipe.batch, RecipeRequest().resolve({.cores = 2}).batch);
    EXPECT_EQ(recipe.disk_mb, std::nullopt);
  }
}

TEST(RecipeRequest, NoSettingIsLeftAutomaticButThoseThatTheRunDecides) {
  Recipe recipe = RecipeRequest().resolve({});
  Options options;
  recipe.declare(options);
  std::vector<std::string> automatic;
  for (const Option& option : options.all()) {
    if (option.zero_word == "auto" && option.show() == "0") automatic.push_back(option.name);
  }
  EXPECT_THAT(automatic,
              testing::IsSubsetOf({"seed", "fresh-per-batch", "most-handicap", "fast-simulations",
                                   "root-cpuct", "early-root-temperature"}));
}

TEST(RecipeRequest, ARemovedSettingIsRefusedUnlessARunStoredIt) {
  EXPECT_THROW(RecipeRequest().set("uncertainty", "true"), UsageError);
  const RunState run{.settings = {{"uncertainty", "true"}, {"batch", "64"}}};
  EXPECT_EQ(Recipe::from(run.settings).batch, 64);
  EXPECT_FALSE(with_remembered_settings(run, {}).chosen().contains("uncertainty"));
}

}  // namespace
}  // namespace kiai::train
