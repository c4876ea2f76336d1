#include <gmock/gmock.h>

#include "base/random.h"
#include "support/small_disk.h"
#include "support/whole_run.h"

namespace kiai::test {
namespace {

using testing::HasSubstr;

// Draws do not count. Prints the result, which the benchmarks page quotes.
int wins_of(const Words& match) {
  const auto result = run(Words{"match", "--json"} + match).json();
  std::cout << result << '\n';
  EXPECT_EQ(result.at("distinct_games"), result.at("games"));
  return result.at("wins");
}

TEST(MainJob, FiveMinutesOnTheCpuLearnToPlay) {
  const ScratchDirectory scratch;
  const Exit exit = run({"train", scratch.path(), "--backend", "cpu"});
  ASSERT_EQ(exit.status, 0) << exit.err;
  std::cout << exit.out << "Peak memory: " << exit.peak_bytes << " bytes\n";
  EXPECT_LT(exit.peak_bytes, 2'000'000'000);

  const std::vector<data::NetEntry> nets = data::RunIndex(scratch.path(), false).nets();
  const data::NetEntry halfway = *std::ranges::min_element(
      nets, {},
      [&](const data::NetEntry& net) { return std::fabs(net.seconds - nets.back().seconds / 2); });
  const auto wins_against = [&](const data::NetEntry& net) {
    return wins_of(
        {scratch.path() / "latest.safetensors", scratch.path() / net.file(), "--visits", "32"});
  };
  EXPECT_GE(wins_against(nets.front()), 90);
  EXPECT_GE(wins_against(halfway), 60);
}

TEST(MainJob, MemoryIsFlatOnceTheWindowIsFull) {
  const ScratchDirectory scratch;
  const Process training(
      kiai({"train", scratch.path(), "--backend", "cpu", "--size", "5", "--window-rows", "3000"}));
  const auto memory_at = [&](std::int64_t rows) {
    wait_until([&] { return totals_of(scratch.path()).rows >= rows; });
    return training.resident_bytes();
  };
  // In stages, because each wait has a time limit.
  memory_at(25'000);
  const std::int64_t early = memory_at(50'000);
  std::int64_t late = 0;
  for (int rows = 75'000; rows <= 150'000; rows += 25'000) late = memory_at(rows);
  std::cout << "Resident bytes: " << early << ", then " << late << '\n';
  EXPECT_LT(late, early + early / 20);
}

TEST(MainJob, TheBuiltInNetBeatsGnuGo) {
  EXPECT_GE(
      wins_of({"builtin", "gtp:gnugo --mode gtp --level 10 --chinese-rules --capture-all-dead",
               "--games", "10", "--visits", "100"}),
      9);
}

TEST(MainJob, TheBuiltInNetForAllBoardsBeatsGnuGoOn13x13) {
  EXPECT_GE(wins_of({"builtin", "gtp:gnugo --mode gtp --level 1 --chinese-rules --capture-all-dead",
                     "--size", "13", "--games", "6", "--visits", "16"}),
            5);
}

TEST(FullDisk, AtRandomMomentsLosesNothing) {
  const SmallDisk disk;
  if (!disk.is_mounted()) GTEST_SKIP() << "this test needs the right to mount a tmpfs";
  const Path directory = disk.path() / "run";
  Random random(1);
  for (int attempt = 0; attempt < 12; ++attempt) {
    const data::RunTotals before = totals_of(directory);
    disk.leave_free(attempt == 0 ? 20'000 : random.below(1'200'000));
    const Exit full = run(tiny_run(directory));
    EXPECT_EQ(full.status, 1);
    EXPECT_THAT(full.err, HasSubstr("free some"));

    disk.leave_free(64 << 20);
    const data::RunTotals committed = totals_of(directory);
    EXPECT_GE(committed.games, before.games);
    EXPECT_GE(committed.steps, before.steps);
    const Exit resumed =
        run(tiny_run(directory) + Words{"--steps", std::to_string(committed.steps + 30)});
    ASSERT_EQ(resumed.status, 0) << resumed.err;
    expect_whole(directory);
  }
}

}  // namespace
}  // namespace kiai::test
