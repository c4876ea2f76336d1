// The expected odds are worked out by hand, from what KataGo and Leela Zero say of their settings.
#include <gmock/gmock.h>

#include <cmath>
#include <numeric>

#include "engine/player/move_choice.h"
#include "protocol/compat/katago_keys.h"
#include "protocol/gtp/gtp_fixture.h"

namespace kiai::engine {
namespace {

// Four points, and the pass.
class MoveOdds : public testing::Test {
 protected:
  MoveOdds() {
    report.choices = {0, 1, 2, 3, go::kPass};
    report.policy = {0.1F, 0.2F, 0.3F, 0.4F, 0};
    settings.temperature = settings.early_temperature = 1;
  }

  void visit(go::Move move, int visits, float utility = 0, float margin = 0) {
    if (report.moves.empty()) report.best_move = move;
    report.moves.push_back({.move = move,
                            .stats = {.utility = utility},
                            .edge_visits = visits,
                            .utility_bound = utility - margin,
                            .merit = static_cast<float>(visits)});
    report.human_moves = report.moves;
  }

  void set(const Settings& keys) {
    Options options;
    settings.declare(options);
    for (const auto& [key, value] : keys)
      ASSERT_TRUE(protocol::set_katago_key(options, key, value));
  }

  void expect_in_proportion(std::vector<float> expected) const {
    const float total = std::accumulate(expected.begin(), expected.end(), 0.0F);
    for (float& chance : expected) chance /= total;
    EXPECT_THAT(move_odds({game, game.position(), report, {}}, settings),
                testing::Pointwise(testing::FloatNear(1e-5F), expected));
  }

  go::Game game{{2, 2}, {}};
  search::AnalysisReport report;
  PlaySettings settings = PlaySettings::of(Dialect::kKataGo);
};

TEST_F(MoveOdds, WithoutVisitsAreThePolicysOverWhatMayBePlayed) {
  report.choices = {0, 1, 2};
  set({{"chosenMoveTemperatureEarly", "0.5"}});
  expect_in_proportion({1, 4, 9, 0, 0});
}

TEST_F(MoveOdds, ALeadInTheBoundCountsAsMoreVisits) {
  visit(0, 10, 0.5F, 0.1F);
  visit(1, 9, 0, 0.1F);
  expect_in_proportion({81, 9, 0, 0, 0});
  set({{"useLcbForSelection", "false"}});
  expect_in_proportion({10, 9, 0, 0, 0});
}

TEST_F(MoveOdds, AKyuConfigCoolsOnlyTheRareMovesAndLeavesPassingToTheSearch) {
  visit(0, 3);
  visit(go::kPass, 1);
  report.human_policy = {0.3F, 0.196F, 0.004F, 0, 0.5F};
  set({{"humanSLChosenMoveProp", "1"}});
  expect_in_proportion(report.human_policy);
  set({{"humanSLChosenMoveIgnorePass", "true"},
       {"chosenMoveTemperatureEarly", "0.5"},
       {"chosenMoveTemperatureOnlyBelowProb", "0.01"}});
  expect_in_proportion({0.45F, 0.294F, 0.01F * 0.6F * 0.6F, 0, 0.25F});
}

TEST_F(MoveOdds, ADanConfigShunsHumanMovesByWhatTheyLose) {
  visit(0, 3, 0.16F);
  visit(1, 1, 0);
  report.human_policy = {0.1F, 0.6F, 0.3F, -1, 0};
  set({{"humanSLChosenMoveProp", "1"}, {"humanSLChosenMovePiklLambda", "0.08"}});
  expect_in_proportion({0.1F, 0.6F * std::exp(-2.0F), 0.3F * std::exp(-1.0F), 0, 0});
}

TEST_F(MoveOdds, TheShareMixesTheTwoBeforeTheTemperature) {
  visit(0, 1);
  report.human_policy = {0, 0.5F, 0.5F, 0, 0};
  set({{"humanSLChosenMoveProp", "0.5"}, {"chosenMoveTemperatureEarly", "0.5"}});
  expect_in_proportion({4, 1, 1, 0, 0});
  set({{"chosenMoveTemperatureEarly", "0"}, {"chosenMoveTemperature", "0"}});
  expect_in_proportion({1, 0, 0, 0, 0});
  settings.keeps_human_variety = true;
  expect_in_proportion({2, 1, 1, 0, 0});
}

TEST_F(MoveOdds, LeelaZeroDrawsByVisitsAndOnlyInItsFirstMoves) {
  settings = PlaySettings::of(Dialect::kLeelaZero);
  settings.early_moves = 2;
  settings.early_temperature = 1;
  visit(0, 6);
  visit(1, 2);
  visit(2, 1);
  game.play(go::Color::kBlack, 3);
  expect_in_proportion({6, 2, 0, 0, 0});
  game.play(go::Color::kWhite, go::kPass);
  expect_in_proportion({1, 0, 0, 0, 0});
}

class HumanSearch : public test::GtpFixture {
 protected:
  HumanSearch() {
    settings.draw_moves_like(Dialect::kKataGo);
    settings.engine.visits = 40;
    const auto imitator = std::make_shared<test::DictatedCodec>();
    imitator->favourite = 1;
    human = model_of(imitator);
    net->favourite = 0;
  }
};

TEST_F(HumanSearch, AProfileAloneLeavesKataGosPlayAsItIs) {
  send("kata-set-param humanSLProfile rank_5k");
  EXPECT_EQ(ask("reg_genmove b"), "= A5");
  send("kata-set-param humanSLChosenMoveProp 1");
  EXPECT_EQ(ask("reg_genmove b"), "= B5");
  EXPECT_THAT(ask("kata-search_analyze b avoid b B5 1"),
              testing::Not(testing::HasSubstr("play B5")));
}

TEST_F(HumanSearch, ValuesPeoplesMovesWithoutSwayingItsOwnRanking) {
  send(R"(kata-set-params {"humanSLProfile":"preaz_9d","humanSLChosenMoveProp":1,)"
       R"("humanSLRootExploreProbWeightless":0.8,"humanSLCpuctPermanent":2})");
  for (int again = 0; again < 2; ++again) {
    EXPECT_EQ(ask("reg_genmove b"), "= B5");
    const search::AnalysisReport& report = session().last_decision()->report;
    EXPECT_EQ(report.best_move, 0);
    EXPECT_EQ(report.root.visits, 8);
    ASSERT_FALSE(report.human_moves.empty());
    EXPECT_EQ(report.human_moves.front().move, 1);
    EXPECT_EQ(report.human_moves.front().edge_visits, 32);
  }
}

}  // namespace
}  // namespace kiai::engine
