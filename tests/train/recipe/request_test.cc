#include "train/recipe/request.h"

#include <gmock/gmock.h>

#include "base/error.h"
#include "base/options/config_file.h"
#include "net/formats/net_file.h"
#include "net/inputs/katago_codec.h"
#include "net/inputs/leela_codec.h"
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

Recipe taught_by(const net::Codec& teacher, Settings settings = {}) {
  settings["teacher"] = "file";
  RecipeRequest request(settings);
  request.describe_teacher(teacher.traits());
  return request.resolve({});
}

TEST(RecipeRequest, ATeacherThatIsToldTheRulesTeachesEveryKindOfGame) {
  const Recipe recipe = taught_by(*net::katago_codec({}), {{"size", "19"}});
  EXPECT_TRUE(recipe.shape.is_extended);
  EXPECT_EQ(recipe.simulations_at(0) + recipe.simulations_at(1), 0);
  EXPECT_GT(recipe.selfplay.start.other_rules_share, 0);
  EXPECT_GT(recipe.selfplay.start.handicap_share, 0);
  EXPECT_THAT(recipe.selfplay.sizes(),
              testing::IsSupersetOf<go::BoardSize>({{7, 7}, {9, 9}, {13, 9}, {13, 13}, {19, 19}}));
  EXPECT_EQ(taught_by(*net::katago_codec({}), {{"other-sizes", "none"}}).selfplay.sizes().size(),
            1);
}

TEST(RecipeRequest, ATeachersDefaultsSuitEveryBoardAndNet) {
  for (int width = 2; width <= 19; ++width) {
    const std::string size = std::to_string(width) + "x" + std::to_string(width / 2 + 5);
    const Recipe recipe = taught_by(*net::katago_codec({}), {{"size", size}});
    EXPECT_EQ(recipe.largest_board, recipe.selfplay.size);
  }
  for (const auto& [name, value] :
       Settings{{"sai-value", "true"}, {"preset", "pure-zero"}, {"architecture", "leela-zero"}}) {
    const Recipe recipe = taught_by(*net::katago_codec({}), {{name, value}});
    EXPECT_FALSE(recipe.shape.is_extended) << name;
    EXPECT_EQ(recipe.selfplay.start.other_rules_share, 0) << name;
  }
}

TEST(RecipeRequest, LeelaZerosNetTeachesOnlyItsOwnBoardKomiAndRules) {
  const auto leela = net::leela_codec(1, 19);
  const Recipe recipe = taught_by(*leela);
  EXPECT_FALSE(recipe.shape.is_extended);
  EXPECT_THAT(recipe.selfplay.sizes(), testing::ElementsAre(go::BoardSize{19, 19}));
  EXPECT_EQ(recipe.selfplay.rules.komi, 7.5F);
  EXPECT_EQ(recipe.selfplay.start.komi.spread, 0);
  EXPECT_EQ(taught_by(*leela, {{"extended-net", "true"}}).selfplay.start.other_rules_share, 0);
  EXPECT_THROW(taught_by(*leela, {{"other-sizes", "9:0.1"}}), UsageError);
  EXPECT_THROW(taught_by(*leela, {{"extended-net", "true"}, {"other-rules-share", "1"}}),
               UsageError);
}

TEST(RecipeRequest, OnlyAnExtendedNetPlaysByOtherRules) {
  EXPECT_THROW(RecipeRequest(Settings{{"other-rules-share", "0.1"}}).resolve({}), UsageError);
  EXPECT_GT(RecipeRequest(Settings{{"extended-net", "true"}})
                .resolve({})
                .selfplay.start.other_rules_share,
            0);
  const Recipe usual = RecipeRequest().resolve({});
  EXPECT_FALSE(usual.shape.is_extended || usual.selfplay.counts_by_rules ||
               usual.selfplay.has_local_methods());
}

TEST(RecipeRequest, RulesThatABasicNetIsNotToldMakeItExtended) {
  const Recipe japanese = RecipeRequest(Settings{{"rules", "Japanese"}}).resolve({});
  EXPECT_EQ(japanese.selfplay.rules, go::named_rules("japanese"));
  EXPECT_TRUE(japanese.shape.is_extended && japanese.selfplay.counts_by_rules);
  EXPECT_EQ(japanese.selfplay.start.other_rules_share, 0);
  for (const auto& part : Settings{{"tax", "all"}, {"button", "true"}, {"rules", "chinese"}}) {
    const Recipe recipe = RecipeRequest({part}).resolve({});
    EXPECT_TRUE(recipe.shape.is_extended) << part.first;
    EXPECT_EQ(recipe.selfplay.rules.handicap_bonus, go::HandicapBonus::kNone);
  }
  for (const auto& part :
       Settings{{"ko", "simple"}, {"suicide", "true"}, {"rules", "tromp-taylor"}})
    EXPECT_FALSE(RecipeRequest({part}).resolve({}).shape.is_extended) << part.first;
  EXPECT_EQ(taught_by(*net::katago_codec({}), {{"rules", "tromp-taylor"}})
                .selfplay.start.other_rules_share,
            0);
}

TEST(RecipeRequest, ABasicFirstNetBecomesExtendedIfTheRulesNeedIt) {
  const RecipeRequest request =
      with_shape_of_first_net({{"from", "builtin:9x9"}, {"rules", "japanese"}});
  Recipe recipe = request.resolve({});
  EXPECT_TRUE(
      net::decode_net(first_checkpoint(recipe, request).net_file).codec->traits().reads_rules);
}

TEST(RecipeRequest, RulesThatCannotBeLearntAreRefusedByName) {
  const auto names_them = testing::ThrowsMessage<UsageError>(
      testing::HasSubstr("with scoring = territory, tax = seki;"));
  for (const auto& other : Settings{{"preset", "pure-zero"},
                                    {"architecture", "leela-zero"},
                                    {"sai-value", "true"},
                                    {"extended-net", "false"}}) {
    const RecipeRequest request({{"rules", "japanese"}, other});
    EXPECT_THAT([&] { request.resolve({}); }, names_them) << other.first;
  }
  EXPECT_THAT([] { taught_by(*net::leela_codec(1, 19), {{"rules", "japanese"}}); }, names_them);
  EXPECT_THROW(RecipeRequest({{"rules", "japanese"}, {"button", "true"}}).resolve({}), UsageError);
}

TEST(RecipeRequest, APartOfTheRulesBeatsTheRulesetFromAnySourceAndAfterAResume) {
  const Settings ruleset{{"rules", "japanese"}};
  const Settings parts{{"ko", "positional"}, {"scoring", "area"}};
  const go::Rules expected{.komi = 6.5, .tax = go::Tax::kSeki};
  for (const auto& [first, second] : {std::pair(ruleset, parts), std::pair(parts, ruleset)}) {
    RecipeRequest request(first);
    request.fill(second);
    EXPECT_EQ(request.recipe().selfplay.rules, expected);
    EXPECT_EQ(with_remembered_settings({.settings = request.chosen()}, {}).recipe().selfplay.rules,
              expected);
    EXPECT_EQ(Recipe::from(parse_config(request.recipe().to_toml())).selfplay.rules, expected);
  }
}

TEST(RecipeRequest, ARemovedSettingIsRefusedUnlessARunStoredIt) {
  EXPECT_THROW(RecipeRequest().set("uncertainty", "true"), UsageError);
  const RunState run{.settings = {{"uncertainty", "true"}, {"batch", "64"}}};
  EXPECT_EQ(Recipe::from(run.settings).batch, 64);
  EXPECT_FALSE(with_remembered_settings(run, {}).chosen().contains("uncertainty"));
}

}  // namespace
}  // namespace kiai::train
