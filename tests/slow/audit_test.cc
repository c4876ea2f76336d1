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

  // This net just fails the check for INT8, so no honest worker rounds worse.
  void SetUp() override {
    const net::Graph graph = net::decode_net(host.file).graph;
    worker.backend = backend::make_backend(
        {.kind = backend::BackendKind::kCpu, .precision = backend::Precision::kInt8});
    backend::RangeFinder finder(*worker.backend, graph);
    if (!finder.probe()) GTEST_SKIP() << "this processor has no INT8";
    const auto batch = worker.backend->make_batch({kBoard, finder.probe()->io(), 96});
    for (const go::Position& position :
         backend::sample_positions(*host.backend, host.model.net, kBoard, 96, 1, *host.model.codec))
      backend::add_position(*batch, position, *host.model.codec);
    batch->submit(finder.probe());
    batch->wait();
    finder.include(*batch);
    worker.model = {worker.backend.get(), worker.backend->load_int8(graph, finder.fit()),
                    host.model.codec};
    if (!worker.model.net->is_int8()) GTEST_SKIP() << "this processor has no INT8";
  }

  double rate_of(const char* what, const std::vector<data::GameRecord>& games, int audits) {
    const int failed = failed_audits(
        games, job, [&](const std::string& /*hash*/) { return &host.model; }, audits, random);
    fmt::print("{}: {} of {} audits disagree\n", what, failed, audits);
    return static_cast<double>(failed) / audits;
  }

  HostedNet host{read_file(KIAI_SOURCE_DIR "/nets/9x9.safetensors", net::kMaxNetBytes)};
  HostedNet worker{host.file};
  hosting::Job job{.seed = 20'000,
                   .games = kGames,
                   .terms = hosting::job_settings_for({.size = kBoard}, 32, 32, 17)};
  Random random{1};
};

TEST_F(Audits, SpareInt8AndCatchOneFalseTargetInTwenty) {
  std::vector<data::GameRecord> games = play_job(job, worker, kGames);
  EXPECT_LT(rate_of("Honest, in INT8", games, 2000), 0.01);
  std::vector<data::GameRecord> shifted = games;
  std::ranges::for_each(shifted, shift_targets);
  EXPECT_GT(rate_of("A third of each target moved", shifted, 50), 0.2);
  for (data::GameRecord& game : games) falsify_targets(game, 1, random);
  const double rate = rate_of("Each target a random move", games, 100);
  EXPECT_GT(share_caught(/*in_rating_games=*/false, 0.05 * rate, 500, random), 0.9);
}

TEST_F(Audits, SpareRoundingAndCatchOneBlunderInEachRatingGame) {
  job.nets = {host.model.name, host.model.name};
  // Workers play these in fp16 at worst. Its errors are about a tenth of INT8's.
  worker.model = hosting::with_jitter(host.model, 0.1F, 1);
  EXPECT_LT(rate_of("Honest, with small errors", play_rating_job(job, worker, worker), 1000),
            0.015);
  std::vector<data::GameRecord> games;
  games.reserve(kGames);
  for (int number = 0; number < kGames; ++number) {
    games.push_back(play_with_blunder(job, number, {host.model, host.model},
                                      random.below(kBoard.area() / 2), random));
  }
  const double rate = rate_of("One of the first 40 moves random", games, 200);
  EXPECT_GT(share_caught(/*in_rating_games=*/true, rate, 500, random), 0.9);
}

}  // namespace
}  // namespace kiai::test
