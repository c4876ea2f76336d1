// How often audits disagree with honest and with false games of a trained net.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include "backend/measure/accuracy.h"
#include "backend/measure/calibration.h"
#include "backend/measure/sample_positions.h"
#include "hosting/validator/jitter.h"
#include "support/hosted_games.h"

namespace kiai::test {
namespace {

class Audits : public testing::Test {
 protected:
  static constexpr go::BoardSize kBoard{9, 9};
  static constexpr int kGames = 40;

  void SetUp() override { play_in_int8("9x9", kBoard); }

  // These nets just fail the check for INT8, so no honest worker rounds worse.
  void play_in_int8(const std::string& name, go::BoardSize board) {
    host.emplace(HostedNet::trained(name));
    worker.emplace(host->file);
    worker->model = {};
    const net::Graph graph = net::decode_net(host->file).graph;
    worker->backend = backend::make_backend(
        {.kind = backend::BackendKind::kCpu, .precision = backend::Precision::kInt8});
    backend::RangeFinder finder(*worker->backend, graph);
    if (!finder.probe()) GTEST_SKIP() << "this processor has no INT8";
    const auto batch = worker->backend->make_batch({board, finder.probe()->io(), 96});
    for (const go::Position& position : backend::sample_positions(*host->backend, host->model.net,
                                                                  board, 96, 1, *host->model.codec))
      backend::add_position(*batch, position, *host->model.codec);
    batch->submit(finder.probe());
    batch->wait();
    finder.include(*batch);
    worker->model = {worker->backend.get(), worker->backend->load_int8(graph, finder.fit()),
                     host->model.codec};
    if (!worker->model.net->is_int8()) GTEST_SKIP() << "this processor has no INT8";
  }

  double rate_of(const char* what, const std::vector<data::GameRecord>& games, int audits) {
    const int failed = failed_audits(
        games, job, [&](const std::string& /*hash*/) { return &host->model; }, audits, random);
    fmt::print("{}: {} of {} audits disagree\n", what, failed, audits);
    return static_cast<double>(failed) / audits;
  }

  // Few of their turns get a full search, so that the games cost no more than their audits.
  std::vector<data::GameRecord> play_sparsely(go::BoardSize board, int simulations, int games) {
    selfplay::SelfPlayParams params{.size = board};
    params.effort.full_share = 0.15F;
    params.effort.fast_simulations = 2;
    job.terms = hosting::job_settings_for(params, simulations, simulations, 17);
    return play_job(job, *worker, games);
  }

  std::optional<HostedNet> host;
  std::optional<HostedNet> worker;
  hosting::Job job{.seed = 20'000,
                   .games = kGames,
                   .terms = hosting::job_settings_for({.size = kBoard}, 32, 32, 17)};
  Random random{1};
};

TEST_F(Audits, SpareInt8AndCatchOneFalseTargetInTwenty) {
  std::vector<data::GameRecord> games = play_job(job, *worker, kGames);
  EXPECT_LT(rate_of("Honest, in INT8", games, 2000), 0.01);
  std::vector<data::GameRecord> shifted = games;
  std::ranges::for_each(shifted, shift_targets);
  EXPECT_GT(rate_of("A third of each target moved to its least likely move", shifted, 50), 0.4);
  shifted = games;
  for (data::GameRecord& game : shifted) falsify_targets(game, 1.0 / 3, random);
  EXPECT_GT(
      share_caught(/*in_rating_games=*/false,
                   0.05 * rate_of("A third of each target moved to a random move", shifted, 50),
                   500, random),
      0.8);
  for (data::GameRecord& game : games) falsify_targets(game, 1, random);
  const double rate = rate_of("Each target a random move", games, 100);
  EXPECT_GT(share_caught(/*in_rating_games=*/false, 0.05 * rate, 500, random), 0.9);
}

// Suspicion grows only above 1.7%. These samples are too small to show a rate far below that.
TEST_F(Audits, SpareInt8InDeepSearches) {
  EXPECT_LT(rate_of("Honest, with 300 simulations", play_sparsely(kBoard, 300, 24), 200), 0.017);
}

TEST_F(Audits, SpareInt8OnTheLargestBoard) {
  play_in_int8("all", {19, 19});
  EXPECT_LT(rate_of("Honest, on 19x19", play_sparsely({19, 19}, 32, 5), 200), 0.017);
}

TEST_F(Audits, SpareRoundingAndCatchOneBlunderInEachRatingGame) {
  job.nets = {host->model.name, host->model.name};
  // Workers play these in fp16 at worst. Its errors are about a tenth of INT8's.
  worker->model = hosting::with_jitter(host->model, 0.1F, 1);
  EXPECT_LT(rate_of("Honest, with small errors", play_rating_job(job, *worker, *worker), 1000),
            0.015);
  std::vector<data::GameRecord> games;
  games.reserve(kGames);
  for (int number = 0; number < kGames; ++number) {
    games.push_back(play_with_blunder(job, number, {host->model, host->model},
                                      random.below(kBoard.area() / 2), random));
  }
  const double rate = rate_of("One of the first 40 moves random", games, 200);
  EXPECT_GT(share_caught(/*in_rating_games=*/true, rate, 500, random), 0.9);
}

}  // namespace
}  // namespace kiai::test
