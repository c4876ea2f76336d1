#include <gmock/gmock.h>

#include "support/program.h"

namespace kiai::test {
namespace {

TEST(Match, GoesOnAfterAKillAndRefusesOtherSettings) {
  const ScratchDirectory scratch;
  const Path results = scratch.path() / "results.jsonl";
  const Words match{"match",   "builtin",   "builtin", "--visits",  "2",     "--openings",
                    "builtin", "--threads", "1",       "--results", results, "--json"};
  const auto lines = [&] { return std::ranges::count(content_of(results), '\n'); };
  {
    const Process killed(kiai(match));
    wait_until([&] { return std::filesystem::exists(results) && lines() > 1; });
  }
  const std::string before = content_of(results);
  const auto games = lines() + 1;
  EXPECT_EQ(run(match + Words{"--games", std::to_string(games)}).json().at("games"), games);
  EXPECT_THAT(content_of(results), testing::StartsWith(before));

  const Exit refused = run(match + Words{"--komi", "9"});
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, testing::HasSubstr("komi '7', not '9'"));
  EXPECT_EQ(lines(), 1 + games);
}

TEST(Match, GoesOnWithTheSameNetUnderAnotherName) {
  const ScratchDirectory scratch;
  const Path results = scratch.path() / "results.jsonl";
  std::filesystem::copy(KIAI_SOURCE_DIR "/tests/samples/match-v1-builtin.jsonl", results);
  const auto match_of = [&](const char* net) {
    return run({"match", net, net, "--size", "5", "--komi", "24.5", "--visits", "4", "--games", "4",
                "--results", results, "--json"});
  };
  // The first release played this with `builtin`, which was then the net for all boards.
  EXPECT_THAT(match_of("builtin").err, testing::HasSubstr("builtin has changed"));
  EXPECT_EQ(match_of("builtin:9x9").status, 2);
  const Exit resumed = match_of("builtin:all");
  ASSERT_EQ(resumed.status, 0) << resumed.err;
  EXPECT_EQ(resumed.json().at("games"), 4);
}

TEST(TimeFit, MakesAPredictorThatTheEngineTakes) {
  const ScratchDirectory scratch;
  const Path log = scratch.path() / "visits.log";
  std::string commands = "boardsize 5\n";
  for (int i = 0; i < 3; ++i) commands += "genmove b\ngenmove w\n";
  ASSERT_EQ(run({"gtp", "--playouts", "32", "--threads", "1", "--visit-log", log,
                 "--visit-log-interval", "1"},
                commands)
                .status,
            0);
  const Exit fit = run({"time", "fit", log, log});
  EXPECT_THAT(fit.out, testing::HasSubstr("from 12 searches")) << fit.err;

  write_file_atomically(scratch.path() / "predictor.toml", fit.out);
  EXPECT_EQ(run({"gtp", "--time-predictor", scratch.path() / "predictor.toml"}).status, 0);
  EXPECT_NE(run({"gtp", "--time-predictor", log}).status, 0);
}

}  // namespace
}  // namespace kiai::test
