// SAI's lambda and mu, from their formulas to the moves that a search plays.
#include "mcts/score_seeking.h"

#include <gmock/gmock.h>

#include <numbers>

#include "base/options/options.h"
#include "net/inputs/sai_codec.h"
#include "search/pool/analysis.h"
#include "support/fake_backend.h"

namespace kiai::test {
namespace {

using Shares = mcts::ScoreSeeking::Shares;

mcts::Evaluation sai_leaf(float lead, float sharpness) {
  const float stdev = std::numbers::pi_v<float> / std::sqrt(3.0F) / sharpness;
  return {std::tanh(sharpness * lead / 2), lead, stdev * stdev};
}

TEST(ScoreSeeking, ALeafIsWorthItsMeanWinRateOverTheRange) {
  const mcts::Evaluation leaf = sai_leaf(2.5F, 0.124147F);
  const mcts::ScoreShifts shifts = search::AnalysisSettings().seeking.shifts_at(leaf, false);
  EXPECT_NEAR(shifts.by_lambda, -1.25748, 1e-4);
  EXPECT_NEAR(shifts.by_mu, -0.12687, 1e-4);
  EXPECT_NEAR((1 + leaf.value + shifts.gain(leaf)) / 2, 0.555852, 1e-5);
  EXPECT_TRUE(search::AnalysisSettings().seeking.shifts_at(leaf, true).is_zero());
}

TEST(ScoreSeeking, ADecidedGameIsBroughtToTheAskedWinRate) {
  const mcts::ScoreSeeking seeking{.lambda = {0.5F, 1}, .mu = {0.5F, 1}};
  for (const mcts::Evaluation& won : {sai_leaf(300, 5), mcts::Evaluation{1, 300}}) {
    EXPECT_NEAR(won.value + seeking.shifts_at(won, false).gain(won), 0.5, 1e-3);
    EXPECT_NEAR(-won.value + seeking.shifts_at(-won, false).gain(-won), 0, 1e-3);
  }
}

TEST(ScoreSeeking, TheOptionsTakeOneToFourNumbers) {
  search::AnalysisSettings settings;
  Options options;
  settings.declare(options);
  for (const auto& [text, shares] : {std::pair{"1", Shares{1, 1, 1, 1}},
                                     {"1,0.5", {1, 0.5, 1, 0.5}},
                                     {"1, 0.5, 0", {1, 0.5, 0, 0.5}},
                                     {"1,0.5,0,0.25", {1, 0.5, 0, 0.25}}}) {
    options.set("lambda", text);
    EXPECT_EQ(settings.seeking.lambda, shares) << text;
  }
  for (const char* text : {"", "2", "-0.1", "0,", "nan", "0,0,0,0,0"}) {
    EXPECT_THROW(options.set("mu", text), UsageError) << text;
  }
}

// Black leads by 60 points, which is a sure win to a float. One point is worth 4 more to whoever
// takes it, and the policy knows nothing of that.
class SaiSearch : public testing::Test {
 protected:
  static constexpr int kSide = 3;
  static constexpr go::Point kBigPoint = 5;

  SaiSearch() {
    settings.symmetry = 0;
    settings.search.score_weight = settings.search.static_score_weight = 0;
  }

  static void answer(net::NetInput input, std::span<float> row) {
    const std::uint32_t stones = input.points[kBigPoint];
    const float lead = (input.globals[net::sai::kBlackToMove] > 0 ? 60 : -60) +
                       4 * (static_cast<float>(stones & 1) - static_cast<float>(stones >> 1));
    row[kSide * kSide] = -20;  // The pass.
    row[kSide * kSide + 1] = lead / net::sai::kPointsPerUnit;
  }

  search::AnalysisReport search_for(go::Color mover) {
    analysis.clear();
    analysis.start({go::Board({kSide, kSide}), {}, mover}, settings, {.visits = 100});
    analysis.wait();
    return analysis.report();
  }

  bool seeks_points(go::Color mover) {
    const search::MoveReport best = search_for(mover).moves.front();
    return best.move == kBigPoint && best.edge_visits > 50;
  }

  FakeBackend backend{answer};
  search::AnalysisPool pool{
      {&backend,
       std::make_shared<backend::LoadedNet>(net::IoShape{net::sai::kGlobals, 0, kSide* kSide + 3}),
       net::sai_codec({.side = kSide})},
      {.threads = 1, .batch = 1}};
  search::Analysis analysis{pool};
  search::AnalysisSettings settings;
};

TEST_F(SaiSearch, PlaysForPointsInADecidedGame) {
  EXPECT_TRUE(seeks_points(go::Color::kBlack));
  EXPECT_TRUE(seeks_points(go::Color::kWhite));
  settings.seeking = {};
  EXPECT_FALSE(seeks_points(go::Color::kBlack));
  EXPECT_FALSE(seeks_points(go::Color::kWhite));
}

TEST_F(SaiSearch, ReportsTheTrueWinRateAndLead) {
  const search::NodeStats best = search_for(go::Color::kBlack).moves.front().stats;
  EXPECT_NEAR(best.win_rate, 1, 1e-5);
  EXPECT_NEAR(best.lead, 64, 1);
}

// Black is the one ahead.
TEST_F(SaiSearch, EachShareServesOnePlayerOnOneSideOfEven) {
  for (int share = 0; share < 4; ++share) {
    settings.seeking = {};
    settings.seeking.lambda[share] = settings.seeking.mu[share] = 0.5F;
    for (const go::Color engine : {go::Color::kBlack, go::Color::kWhite, go::Color::kEmpty}) {
      settings.engine_color = engine;
      for (const go::Color mover : {go::Color::kBlack, go::Color::kWhite}) {
        const bool is_opponent = engine == go::opponent(mover);
        EXPECT_EQ(seeks_points(mover),
                  share == (is_opponent ? 2 : 0) + (mover == go::Color::kWhite ? 1 : 0))
            << "share " << share << ", engine " << int(engine) << ", mover " << int(mover);
      }
    }
  }
}

TEST_F(SaiSearch, ExpectsTheOpponentToSeekPointsOnlyIfToldSo) {
  settings.engine_color = go::Color::kBlack;
  settings.filters = {{.color = go::Color::kBlack, .moves = {0}, .only = true}};
  const float against_a_careless_opponent = search_for(go::Color::kBlack).root.lead;
  settings.seeking.lambda[3] = settings.seeking.mu[3] = 0.5F;
  const search::AnalysisReport report = search_for(go::Color::kBlack);
  EXPECT_EQ(report.moves.front().variation[1].move, kBigPoint);
  EXPECT_LT(report.root.lead, against_a_careless_opponent - 2);
}

}  // namespace
}  // namespace kiai::test
