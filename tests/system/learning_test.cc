// Guards the speed of learning. It counts steps and not seconds, so that load does not matter.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "backend/cpu/cpu_backend.h"
#include "backend/measure/sample_positions.h"
#include "backend/model.h"
#include "base/io/scratch_directory.h"
#include "net/model/named_nets.h"
#include "support/foreign_nets.h"
#include "support/whole_run.h"

namespace kiai::test {
namespace {

// How much better than a blind guess a net predicts the built-in net's moves on 5x5, in nats.
double policy_knowledge(const Path& file) {
  constexpr int kPositions = 300;
  const auto cpu = backend::make_cpu_backend({});
  const auto teacher = backend::Model::load(*cpu, net::load_named_net(net::kNetForAllBoards));
  const auto student = backend::Model::load(*cpu, net::read_net(file));
  double sum = 0;
  for (const go::Position& position :
       backend::sample_positions(*cpu, teacher.net, {5, 5}, kPositions, 1)) {
    const std::vector<float> wanted = evaluate_raw(teacher, position).policy;
    const std::vector<float> given = evaluate_raw(student, position).policy;
    const auto legal = std::ranges::count_if(wanted, [](float share) { return share >= 0; });
    for (std::size_t move = 0; move < wanted.size(); ++move) {
      if (wanted[move] > 0) sum += wanted[move] * std::log(given[move] * legal);
    }
  }
  return sum / kPositions;
}

double knowledge_after(int steps, int seed, const Words& more = {}) {
  const ScratchDirectory scratch;
  const Path directory = scratch.path() / "run";
  Words command{"train",  directory,           "--steps", std::to_string(steps),
                "--seed", std::to_string(seed)};
  for (const char* setting : {"backend=cpu", "threads=1", "size=5", "blocks=2", "channels=16",
                              "batch=64", "minutes=600", "round-rows=250", "publish-seconds=0"}) {
    command.insert(command.end(), {"--set", setting});
  }
  const Exit exit = run(command + more);
  EXPECT_EQ(exit.status, 0) << exit.err;
  return policy_knowledge(directory / "latest.safetensors");
}

// Over eight runs each, 800 steps gave 0.34 and 400 steps 0.13, with standard deviations near 0.08.
// Threads make each run differ, so a mean that is not clearly good takes more runs.
TEST(Learning, TakesFewerThanTwiceTheUsualSteps) {
  constexpr int kMostRuns = 6;
  double sum = 0;
  int runs = 0;
  while (runs < 2 || (runs < kMostRuns && sum / runs < 0.3))
    sum += knowledge_after(800, ++runs, {"--simulations", "16"});
  EXPECT_GT(sum / runs, 0.22);
}

// Twenty runs gave 0.89 to 0.93. From zero, so few steps teach nearly nothing.
TEST(Learning, ATeacherIsFarFasterThanStartingFromZero) {
  const double knowledge = knowledge_after(300, 1, {"--teacher", net::kNetForAllBoards});
  RecordProperty("knowledge", std::to_string(knowledge));
  EXPECT_GT(knowledge, 0.5);
}

TEST(Learning, KataGosKindOfTeacherGivesANetThatIsToldTheRulesAndKnowsItsError) {
  const ScratchDirectory scratch;
  const Path teacher = scratch.path() / "teacher.bin";
  const Path directory = scratch.path() / "run";
  write_file_atomically(teacher, katago_net_file({.blocks = "g"}));
  const Exit exit = run(tiny_run(directory) + Words{"--teacher", teacher, "--steps", "60"});
  ASSERT_EQ(exit.status, 0) << exit.err;
  expect_whole(directory);

  const Exit analysis =
      run({"analysis", "--backend", "cpu", "--net", directory / "latest.safetensors"},
          R"({"id":"a","moves":[["B","B2"]],"rules":"japanese","komi":6.5,)"
          R"("boardXSize":4,"boardYSize":4,"maxVisits":50})"
          "\n");
  const nlohmann::json root = analysis.json().at("rootInfo");
  EXPECT_GT(root.at("rawStWrError"), 0);
  EXPECT_GT(root.at("rawStScoreError"), 0);
}

}  // namespace
}  // namespace kiai::test
