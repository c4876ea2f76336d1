#include "protocol/compat/katago_config.h"

#include <gmock/gmock.h>

#include <fstream>

#include "base/error.h"
#include "base/io/scratch_directory.h"
#include "engine/play_settings.h"
#include "go/rules/katago_rules.h"
#include "protocol/analysis/server.h"
#include "protocol/compat/katago_keys.h"
#include "protocol/compat/katago_settings.h"
#include "protocol/rules_json.h"

namespace kiai::protocol {
namespace {

class KataGoSettings : public testing::Test {
 protected:
  KataGoSettings() { play.declare(options); }

  Path save(const Path& name, const std::string& text) const {
    const Path path = folder.path() / name;
    make_directory(path.parent_path());
    std::ofstream(path, std::ios::binary) << text;
    return path;
  }

  std::vector<std::string> load(const std::string& text, std::string_view overrides = "") {
    KataGoConfig config;
    config.add_file(save("main.cfg", text));
    config.add_overrides(overrides);
    return apply_katago_config(config, options).unused_keys;
  }

  ScratchDirectory folder;
  engine::PlaySettings play = engine::PlaySettings::of(engine::Dialect::kKataGo);
  Options options;
};

TEST_F(KataGoSettings, KeysAreConvertedBothWays) {
  const std::vector<std::array<std::string, 4>> cases = {
      // KataGo's key and value, then our option and value.
      {"maxVisits", "500", "visits", "500"},
      {"maxVisits", "10000000", "visits", "10000000"},
      {"maxVisits", "1125899906842624", "visits", "0"},
      {"maxTime", "2.5", "seconds", "2.5"},
      {"maxTime", "1e+20", "seconds", "0"},
      {"resignThreshold", "-0.9", "resign-below", "0.05"},
      {"analysisPVLen", "32", "pv-length", "33"},
      {"maxVisitsPondering", "50", "ponder-visits", "50"},
      {"maxPlayoutsPondering", "40", "ponder-playouts", "40"},
      {"resignMinMovesPerBoardArea", "0.25", "resign-after", "0.25"},
      {"ignoreGTPAndForceKomi", "6.5", "forced-komi", "6.5"},
      {"lagBuffer", "1.5", "lag", "1.5"},
      {"playoutDoublingAdvantage", "-1.5", "playout-advantage", "-1.5"},
      {"ponderingEnabled", "true", "ponder", "true"},
      {"humanSLProfile", "rank_5k", "human-profile", "rank_5k"},
      {"humanSLProfile", "", "human-profile", ""}};
  for (const auto& [key, value, option, ours] : cases) {
    SCOPED_TRACE(key);
    EXPECT_TRUE(set_katago_key(options, key, value));
    EXPECT_EQ(options.find(option).show(), ours);
    EXPECT_EQ(get_katago_key(options, key), value);
  }
}

TEST_F(KataGoSettings, APlayerMayBeOneLetter) {
  load("reportAnalysisWinratesAs = B\nplayoutDoublingAdvantagePla = w");
  EXPECT_EQ(play.engine.perspective, engine::Perspective::kBlack);
  EXPECT_EQ(play.engine.analysis.advantaged, go::Color::kWhite);
  load("playoutDoublingAdvantagePla = E");
  EXPECT_EQ(play.engine.analysis.advantaged, go::Color::kEmpty);
}

TEST_F(KataGoSettings, PonderingHasItsOwnLimits) {
  load("maxVisits = 9");
  EXPECT_GT(play.ponder_limits().visits, 1'000'000'000);
  EXPECT_EQ(engine::PlaySettings{.engine = {.visits = 9}}.ponder_limits().visits, 9);
  load("maxVisitsPondering = 50\nmaxPlayoutsPondering = 40");
  EXPECT_EQ(play.ponder_limits().visits, 50);
  EXPECT_EQ(play.ponder_limits().playouts, 40);
}

TEST_F(KataGoSettings, NoTimeIsNotEndlessTime) {
  set_katago_key(options, "maxTime", "0");
  EXPECT_LT(play.engine.limits().seconds, 0.001);
}

TEST_F(KataGoSettings, EveryListedKeyTakesTheValueThatItShows) {
  const std::string before = options.to_toml();
  for (const std::string_view key : list_katago_keys(options)) {
    EXPECT_TRUE(set_katago_key(options, key, get_katago_key(options, key).value())) << key;
  }
  EXPECT_EQ(options.to_toml(), before);
}

// A key whose option was renamed would drop out of the list.
TEST_F(KataGoSettings, EveryKeyStandsForAnOption) {
  AnalysisServerSettings analysis;
  analysis.declare(options);
  EXPECT_EQ(list_katago_keys(options).size(), 70);
}

TEST_F(KataGoSettings, OnlyKeysWithNoMeaningAreReported) {
  EXPECT_THAT(load("logDir = gtp_logs\nlogErrorsAndWarnings = true\ncudaDeviceToUseThread1 = 1\n"
                   "nnCacheSizePowerOfTwo = 23\nmaxVisit = 5\nnumAnalysisThreads = 2\n"
                   "antiMirror = False\nwinLossUtilityFactor = 1.0\nnnPolicyTemperature = 2\n"
                   "defaultBoardXSize = 9"),
              testing::ElementsAre("maxVisit", "numAnalysisThreads", "nnPolicyTemperature",
                                   "defaultBoardXSize"));
  EXPECT_EQ(get_katago_key(options, "logDir"), std::nullopt);
}

TEST_F(KataGoSettings, AFileReadsTheSameHoweverItWasSaved) {
  std::string utf16 = "\xff\xfe";
  for (const char c : std::string("maxVisits = 77\r\nrules = japanese\r\n")) utf16 += {c, '\0'};
  for (const std::string& text : std::vector<std::string>{
           "maxVisits = 77\nrules = japanese\n", "\xef\xbb\xbfmaxVisits=77\r\nrules=Japanese",
           "# caf\xe9 = 1\rMAXVISITS\t=\t77 # \xd6\xd0\r\rrules = \"japanese\" # \"x\"\r",
           "  maxVisits\u00a0=\u00a077.0\nrules = 'japanese'\nrules = japanese\n", utf16}) {
    SCOPED_TRACE(text);
    play = {};
    EXPECT_THAT(load(text), testing::IsEmpty());
    EXPECT_EQ(play.engine.visits, 77);
    EXPECT_EQ(play.rules, go::named_rules("japanese"));
  }
}

TEST_F(KataGoSettings, WhatComesLaterWins) {
  save("base.cfg", "maxVisits = 1\nmaxPlayouts = 1\nmaxTime = 1\nlagBuffer = 9\n");
  save("\xe9\x85\x8d \xe5\xa0\x82/middle.cfg",
       "@include ..\\base.cfg # Windows\nmaxPlayouts = 2\n");
  const double usual_lag = play.time.lag;
  load("@include \"\xe9\x85\x8d \xe5\xa0\x82/middle.cfg\"\nmaxTime = oops\n",
       "maxTime=4, lagBuffer=,");
  EXPECT_EQ(play.engine.visits, 1);
  EXPECT_EQ(play.engine.playouts, 2);
  EXPECT_EQ(play.engine.seconds, 4);
  EXPECT_EQ(play.time.lag, usual_lag);
}

// The values are those that KataGo 1.16.4 reports or reads for these configs.
TEST(KataGoConfigs, MeanWhatTheyMeanToKataGo) {
  const std::string parts = "koRule=POSITIONAL\nscoringRule=AREA\nmultiStoneSuicideLegal=true\n";
  const std::vector<std::tuple<std::string, std::string, Settings>> cases = {
      {"",
       "",
       {{"temperature", "0.1"},
        {"early-temperature", "0.5"},
        {"human-share", "0"},
        {"human-ignore-pass", "false"},
        {"resign", "false"},
        {"resign-margin", "0"},
        {"resign-after", "0"},
        {"analysis-ignore-history", "true"},
        {"ignore-history", "false"},
        {"handicap-play", "true"},
        {"symmetry", "-1"}}},
      {"allowResignation = true", "", {{"resign", "true"}}},
      {"defaultBoardYSize = 13\ndefaultBoardXSize = 9", "", {{"size", "9x13"}}},
      {"defaultBoardXSize = 9\ndefaultBoardSize = 11", "", {{"size", "9x11"}}},
      {"defaultBoardSize = 11", "", {{"size", "11x11"}}},
      {"scoringRule = TERRITORY", "", {{"komi", "6.5"}, {"tax", "seki"}}},
      {"taxRule = NONE\nscoringRule = TERRITORY", "", {{"komi", "6.5"}, {"tax", "none"}}},
      {parts + "hasButton = true", "", {{"komi", "7"}}},
      {parts + "whiteBonusPerHandicapStone = 1", "", {{"handicap-bonus", "n"}, {"komi", "7.5"}}},
      {parts, "rules=japanese", {{"rules", "japanese"}, {"komi", "6.5"}}},
      {parts, "koRule=SITUATIONAL,rules=japanese", {{"ko", "situational"}, {"suicide", "false"}}},
      {R"(rules = {"scoring":"TERRITORY","ko":"SIMPLE","suicide":false,"komi":3})",
       "",
       {{"rules", "japanese"}, {"komi", "3"}}},
      {"analysisWideRootNoise = 0.2\nwideRootNoise = 0.1",
       "",
       {{"wide-root-noise", "0.2"}, {"move-root-noise", "0.1"}}},
      {"numSearchThreads = 96", "", {{"threads", "0"}, {"max-threads", "96"}}},
      {"playoutDoublingAdvantage = 0", "", {{"handicap-play", "false"}}},
      {"dynamicPlayoutDoublingAdvantageCapPerOppLead = 0.04\nplayoutDoublingAdvantage = 0",
       "",
       {{"handicap-play", "true"}}},
      {"policyOptimism = 0", "", {{"root-optimism", "0"}}},
      {"rootPolicyOptimism = 0.5\npolicyOptimism = 0", "", {{"root-optimism", "0.5"}}},
      {"searchFactorWhenWinning = 0.4", "", {{"winning-above", "1"}}},
      {"useLcbForSelection = false", "", {{"lcb-choice", "false"}, {"lcb-stdevs", "5"}}},
      {"nnRandomize = false", "", {{"symmetry", "0"}}},
      {"nnForcedSymmetry = 3\nnnRandomize = false", "", {{"symmetry", "3"}}}};
  const ScratchDirectory folder;
  for (const auto& [text, overrides, expected] : cases) {
    SCOPED_TRACE(testing::Message() << text << " with " << overrides);
    engine::PlaySettings play = engine::PlaySettings::of(engine::Dialect::kKataGo);
    Options options;
    play.declare(options);
    std::ofstream(folder.path() / "gtp.cfg") << text;
    KataGoConfig config;
    config.add_file(folder.path() / "gtp.cfg");
    config.add_overrides(overrides);
    EXPECT_THAT(apply_katago_config(config, options).unused_keys, testing::IsEmpty());
    for (const auto& [name, value] : expected) EXPECT_EQ(options.find(name).show(), value) << name;
  }
}

TEST_F(KataGoSettings, ASeedIsAnyText) {
  const auto seed_of = [&](const std::string& text) {
    load("searchRandSeed = " + text);
    return play.engine.seed;
  };
  EXPECT_GT(seed_of("hijklmn"), 0);
  EXPECT_EQ(seed_of("hijklmn"), seed_of("hijklmn"));
  EXPECT_NE(seed_of("hijklmn"), seed_of("hijklmo"));
}

TEST_F(KataGoSettings, MistakesNameThePlaceAndTheCause) {
  const std::vector<std::array<std::string, 3>> cases = {
      {"\nmaxVisits 5", "", "main.cfg, line 2: this is no setting"},
      {"maxVisits # = 5", "", "line 1: this is no setting"},
      {"maxVisits = 0", "", "line 1: maxVisits cannot be '0'; give a whole number of 1 or more"},
      {"maxVisits =", "", "maxVisits cannot be ''"},
      {"lagBuffer = 1,5", "", "lagBuffer cannot be '1,5'"},
      {"resignThreshold = -90", "", "give a number from -1 to 1"},
      {"humanSLProfile = 5k", "", "give a name such as rank_5k"},
      {"rules = \"aga", "", "must end with one"},
      {"maxVisits = 5\nmaxvisits = 6", "", "line 2: maxvisits has another value above"},
      {"antiMirror = 2", "", "line 1: antiMirror cannot be '2'; give true or false"},
      {"defaultBoardXSize = 9\ndefaultBoardYSize = 99", "", "cannot be '9x99'"},
      {"@include gone.cfg", "", "line 1: there is no file"},
      {"@include ./main.cfg", "", "includes itself"},
      {"", "maxVisits", "-override-config maxVisits: this is no setting"}};
  for (const auto& mistake : cases) {
    EXPECT_THAT([&] { load(mistake[0], mistake[1]); },
                testing::ThrowsMessage<UsageError>(testing::HasSubstr(mistake[2])));
  }
}

TEST(KataGoRules, AreWrittenAsKataGoWritesThem) {
  EXPECT_EQ(go::format_katago_rules(parse_katago_rules("Tromp Taylor", 0)),
            R"({"friendlyPassOk":false,"hasButton":false,"ko":"POSITIONAL","scoring":"AREA",)"
            R"("suicide":true,"tax":"NONE","whiteHandicapBonus":"0"})");
}

TEST(KataGoRules, SurviveTheirJsonAndKeepTheKomi) {
  for (const char* name : {"japanese", "chinese", "aga-button", "new zealand", "stone_scoring"}) {
    go::Rules rules = go::named_rules(name).value();
    rules.komi = 3;
    EXPECT_EQ(parse_katago_rules(go::format_katago_rules(rules), 3), rules) << name;
  }
}

TEST(KataGoRules, BringTheirKomiAndTax) {
  const std::vector<std::tuple<std::string, float, go::Tax>> cases = {
      {R"({"komi":-20.5})", -20.5F, go::Tax::kNone},
      {R"({"score":"TERRITORY"})", 6.5F, go::Tax::kSeki},
      {R"({"scoring":"TERRITORY","tax":"NONE"})", 6.5F, go::Tax::kNone},
      {R"({"hasButton":true})", 7.0F, go::Tax::kNone},
      {"koSIMPLEscoreAREAtaxALLsui0komi0.5", 0.5F, go::Tax::kAll}};
  for (const auto& [text, komi, tax] : cases) {
    EXPECT_EQ(parse_katago_rules(text).komi, komi) << text;
    EXPECT_EQ(parse_katago_rules(text).tax, tax) << text;
  }
  EXPECT_THROW(parse_katago_rules(R"({"komi":7.25})"), UsageError);
}

TEST(KataGoRules, ChangeOneAtATime) {
  const go::Rules chinese = go::named_rules("chinese").value();
  EXPECT_EQ(go::with_katago_rule(chinese, "KO", "positional"), go::named_rules("chinese-kgs"));
  EXPECT_THROW(go::with_katago_rule(chinese, "ko", "none"), UsageError);
  for (const char* text :
       {"go", "{", R"({"komi":7})", R"({"scoring":"TERRITORY","hasButton":true})"}) {
    EXPECT_THROW(parse_katago_rules(text, 0), UsageError) << text;
  }
}

}  // namespace
}  // namespace kiai::protocol
