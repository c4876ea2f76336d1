#include "search/pool/analysis.h"

#include <gmock/gmock.h>

#include <semaphore>

#include "base/random.h"
#include "net/inputs/native_codec.h"
#include "support/boards.h"
#include "support/fake_backend.h"
#include "support/foreign_nets.h"

namespace kiai::test {
namespace {

using namespace search;

// Values that differ by position, and ownership that follows the stones.
void answer_by_stones(net::NetInput input, std::span<float> row) {
  const std::size_t area = input.points.size();
  std::uint64_t hash = 0;
  for (std::size_t point = 0; point < area; ++point) {
    const auto has = [&](int plane) {
      return static_cast<float>((input.points[point] >> plane) & 1);
    };
    row[area + point] = 9 * (has(net::native::kOwnStone) - has(net::native::kEnemyStone));
    hash = scramble(hash + input.points[point]);
  }
  row[net::native::kSpatialOutputs * area + net::native::kWinLogit] = Random(hash).uniform() - 0.5F;
}

class DeepSearch : public testing::Test {
 protected:
  AnalysisReport run(const go::Position& at, SearchLimits limits, ReportOptions options = {}) {
    analysis.start(at, settings, limits);
    analysis.wait();
    return analysis.report(options);
  }

  std::atomic<bool> is_broken = false;
  FakeBackend backend{[this](net::NetInput input, std::span<float> row) {
    if (is_broken) throw Error("the card is gone");
    answer_by_stones(input, row);
  }};
  AnalysisPool pool{{&backend, fake_net(), net::native::codec()}, {.threads = 3, .batch = 4}};
  Analysis analysis{pool};
  AnalysisSettings settings;
  go::Position position{{5, 5}, {}};
};

TEST_F(DeepSearch, SpendsExactlyItsVisitsAndReportsThemAll) {
  for (const int visits : {1, 2, 50, 400}) {
    analysis.clear();
    const AnalysisReport report = run(position, {.visits = visits});
    EXPECT_EQ(report.root.visits, visits);
    std::int64_t below = 0;
    for (const MoveReport& move : report.moves) {
      below += move.edge_visits;
      EXPECT_EQ(move.variation.front().move, move.move);
      EXPECT_LE(move.merit, report.moves.front().merit);
    }
    EXPECT_EQ(below, visits - 1);
    EXPECT_THAT(report.policy, testing::Each(testing::FloatNear(1 / 26.0F, 1e-5F)));
  }
}

TEST_F(DeepSearch, KeepsWhatLiesBelowTheMovesPlayed) {
  const MoveReport best = run(position, {.visits = 1500}).moves.front();
  position.play(best.variation[0].move);
  position.play(best.variation[1].move);
  const AnalysisReport report = run(position, {.playouts = 10});
  EXPECT_EQ(report.playouts, 10);
  EXPECT_EQ(report.root.visits, best.variation[1].visits + 10);
}

TEST_F(DeepSearch, StartsAfreshWhenItsPremisesChange) {
  run(position, {.visits = 100});
  position.set_rules({.komi = 3});
  EXPECT_EQ(run(position, {.playouts = 10}).root.visits, 10);
  settings.playout_advantage = 1;
  EXPECT_EQ(run(position, {.playouts = 10}).root.visits, 10);
  settings.search.wide_root_noise = 0.1F;
  EXPECT_EQ(run(position, {.playouts = 10}).root.visits, 20);
  position.set_to_move(go::Color::kWhite);
  EXPECT_EQ(run(position, {.playouts = 10}).root.visits, 10);
}

TEST_F(DeepSearch, ObeysFiltersToTheirDepthAndForgetsThem) {
  settings.filters = {{go::Color::kBlack, {3, 4, 5, go::kPass}, 3, true},
                      {go::Color::kBlack, {go::kPass}, 1}};
  const AnalysisReport report = run(position, {.visits = 600});
  ASSERT_EQ(report.moves.size(), 3U);
  for (const MoveReport& move : report.moves) {
    EXPECT_THAT(move.move, testing::AnyOf(3, 4, 5));
    EXPECT_NEAR(move.prior, 1 / 26.0F, 1e-5F);
    EXPECT_THAT(move.variation.at(2).move, testing::AnyOf(3, 4, 5, go::kPass));
  }
  EXPECT_GT(report.policy[0], 0);
  settings.filters.clear();
  EXPECT_GT(run(position, {.visits = 600}).moves.size(), 3U);
}

TEST_F(DeepSearch, ReportsOwnershipForTheRootsPlayerUnderEverySymmetry) {
  settings.tracks_ownership = true;
  const AnalysisReport report = run(position_from("XX... ..... ..... ...OO", go::Color::kWhite),
                                    {.visits = 60}, {.ownership = true, .move_ownership = true});
  EXPECT_LT(report.root.ownership.at(1), -0.9);
  EXPECT_GT(report.root.ownership.at(19), 0.9);
  EXPECT_LT(report.root.ownership_stdev.at(19), 0.1);
  for (const MoveReport& move : report.moves) {
    EXPECT_TRUE(move.move == go::kPass || move.stats.ownership.at(move.move) > 0.5);
  }
}

TEST_F(DeepSearch, GoesOnInSlicesWhileItTracksOwnership) {
  settings.tracks_ownership = true;
  run(position, {.visits = 105, .playouts = 100});
  EXPECT_EQ(run(position, {.visits = 105, .playouts = 100}).playouts, 5);
}

TEST(DeepSearchByRules, DoesNotCountOnAnEndingPassAtAReusedRoot) {
  const net::Net net = net::decode_net(katago_net_file({}));
  FakeBackend backend;
  AnalysisPool pool(backend::Model::load(backend, net), {.threads = 1});
  Analysis analysis(pool);
  go::Position position = position_from("..XO. ..XO. ..XO.", go::Color::kWhite, {.komi = 0});
  AnalysisSettings settings;
  for (const go::Color color : {go::Color::kWhite, go::Color::kBlack}) {
    settings.filters = {{color, {go::kPass}, 1, true}};
    analysis.start(position, settings, {.playouts = 100});
    analysis.wait();
    EXPECT_GT(analysis.report().moves.at(0).variation.size(), 1U);
    position.play(go::kPass);
  }
}

TEST_F(DeepSearch, ScoresAnAreaOnlyNetsGameByAreaUnderAnyRules) {
  for (const float komi : {3.5F, 6.5F}) {
    go::Position finished = position_from(
        "..XO. ..XO. ..XO. ..XO. ..XO.", go::Color::kWhite,
        {.ko = go::KoRule::kSimple, .komi = komi, .scoring = go::Scoring::kTerritory});
    finished.play(go::kPass);
    EXPECT_EQ(run(finished, {.visits = 500}).best_move == go::kPass, komi < 5);
  }
}

TEST_F(DeepSearch, StaysWithinItsMemoryAndGoesOn) {
  settings.memory_mb = 1;
  const AnalysisReport report = run({{19, 19}, {}}, {.visits = 1500});
  EXPECT_EQ(report.root.visits, 1500);
  EXPECT_LT(report.nodes, 1200);
  EXPECT_LE(report.bytes, 1 << 19);
}

TEST_F(DeepSearch, EndsOnTimeOrOnRequestButAlwaysHasAMove) {
  EXPECT_GE(run(position, {.seconds = 0}).root.visits, 1);
  analysis.start({{2, 2}, {}}, settings, {});
  EXPECT_FALSE(analysis.wait_for(0.01));
  pool.set_layout({.threads = 2, .batch = 1});
  analysis.stop();
  const AnalysisReport report = analysis.report();
  EXPECT_GE(report.root.visits, 1);
  EXPECT_EQ(analysis.report().root.visits, report.root.visits);
}

TEST_F(DeepSearch, SearchesOfAnySizeFinishBesideAnEndlessOne) {
  analysis.start(position, settings, {});
  std::counting_semaphore<> ended(0);
  std::vector<std::unique_ptr<Analysis>> others;
  for (int i = 0; i < 12; ++i) {
    others.push_back(std::make_unique<Analysis>(pool));
    others.back()->start({{4 + i % 3, 5}, {}}, settings, {.visits = 30 + i},
                         [&] { ended.release(); });
  }
  for (int i = 0; i < 12; ++i) ended.acquire();
  for (int i = 0; i < 12; ++i) EXPECT_EQ(others[i]->report().root.visits, 30 + i);
}

TEST_F(DeepSearch, PassesOnABackEndsFailureAndRecovers) {
  run(position, {.visits = 50});
  analysis.start(position, settings, {});
  is_broken = true;
  EXPECT_THROW(analysis.wait(), Error);
  is_broken = false;
  EXPECT_EQ(run(position, {.visits = 20}).root.visits, 20);
}

}  // namespace
}  // namespace kiai::test
