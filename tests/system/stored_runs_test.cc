// What signals, suspensions and the disk do to a training run.
#include <gmock/gmock.h>

#include "data/run/run_directory.h"
#include "support/small_disk.h"
#include "support/whole_run.h"

namespace kiai::test {
namespace {

using testing::HasSubstr;

class StoredRun : public testing::Test {
 protected:
  void wait_for_nets(int count) const {
    const std::int64_t nets = totals_of(directory).nets;
    wait_until([&] { return totals_of(directory).nets >= nets + count; });
  }

  ScratchDirectory scratch;
  Path directory = scratch.path() / "run";
};

TEST_F(StoredRun, SavesWhenItsTerminalCloses) {
  Process training(Words{"env", "--default-signal=HUP"} + kiai(tiny_run(directory)));
  wait_for_nets(2);
  training.send(SIGHUP);
  std::this_thread::sleep_for(Seconds(0.005));
  training.send(SIGHUP);
  const Exit exit = training.wait();
  EXPECT_EQ(exit.status, 0) << exit.err;
  EXPECT_THAT(exit.out, HasSubstr("Stopped after"));
  expect_whole(directory);
}

TEST_F(StoredRun, TrainsOnUnderNohup) {
  const Process training(Words{"nohup"} + kiai(tiny_run(directory)));
  wait_for_nets(2);
  training.send(SIGHUP);
  EXPECT_NO_THROW(wait_for_nets(4));
}

TEST_F(StoredRun, DoesNotCountASuspensionAsTraining) {
  constexpr Seconds kSuspension{2};
  Process training(kiai(tiny_run(directory)));
  wait_for_nets(2);
  const Stopwatch wall;
  wait_for_nets(2);
  const double before = data::RunIndex(directory, /*create=*/false).nets().back().seconds;
  training.send(SIGSTOP);
  std::this_thread::sleep_for(kSuspension);
  training.send(SIGCONT);
  wait_for_nets(2);
  const double after = data::RunIndex(directory, /*create=*/false).nets().back().seconds;
  EXPECT_GT(after, before);
  EXPECT_LT(after - before, wall.seconds() - 0.75 * kSuspension.count());
}

TEST_F(StoredRun, WhenContinuedAfterARenameLeavesItsSuccessorAlone) {
  const Path moved = scratch.path() / "moved";
  Process first(kiai(tiny_run(directory)));
  wait_for_nets(2);
  first.send(SIGSTOP);
  std::filesystem::rename(directory, moved);
  ASSERT_EQ(run(tiny_run(directory) + Words{"--steps", "5"}).status, 0);
  const std::string checkpoint = content_of(directory / "checkpoint.safetensors");

  first.send(SIGCONT);
  const Exit exit = first.wait();
  EXPECT_EQ(exit.status, 1);
  EXPECT_THAT(exit.err, HasSubstr("/moved, which has"));
  EXPECT_TRUE(content_of(directory / "checkpoint.safetensors") == checkpoint);
  expect_whole(directory);
  expect_whole(moved);
}

TEST_F(StoredRun, OfAnExperimentStopsWhenTheExperimentsFolderIsRenamed) {
  const Path plan = scratch.path() / "plan.toml";
  write_file_atomically(plan, "[base]\nbackend = 'cpu'\nsize = 3\n[variants.a]");
  Process experiment(kiai({"experiment", plan, "--out", directory}));
  wait_until([&] {
    std::error_code missing;
    const std::filesystem::directory_iterator variant(directory / "variants", missing);
    return variant != end(variant) && std::filesystem::exists(variant->path() / "seed-1.log");
  });
  std::filesystem::rename(directory, scratch.path() / "moved");
  const Exit exit = experiment.wait();
  EXPECT_EQ(exit.status, 1);
  EXPECT_THAT(exit.err, HasSubstr("was moved"));
}

TEST_F(StoredRun, HasAStatusThatCountsWhatItsLimitDeleted) {
  ASSERT_EQ(run(tiny_run(directory) + Words{"--steps", "150"}).status, 0);
  EXPECT_EQ(status_of(directory).at("deleted_games"), 0);
  EXPECT_EQ(status_of(directory).at("deleted_nets"), 0);
  data::RunDirectory::Deleted deleted;
  {
    data::RunDirectory opened(directory);
    for (std::int64_t limit = 5'000'000; deleted.games == 0; limit -= 1000) {
      const auto [games, nets] = opened.limit_disk_use(limit);
      deleted = {games, deleted.nets + nets};
    }
  }
  const nlohmann::json status = status_of(directory);
  EXPECT_EQ(status.at("deleted_games"), deleted.games);
  EXPECT_EQ(status.at("deleted_nets"), deleted.nets);
  EXPECT_THAT(run({"status", directory}).out,
              HasSubstr("Of those, " + std::to_string(deleted.games) + " games and"));
}

TEST_F(StoredRun, StopsWithEverythingSavedBeforeTheDiskIsFull) {
  const SmallDisk disk;
  if (!disk.is_mounted()) GTEST_SKIP() << "this test needs the right to mount a tmpfs";
  directory = disk.path() / "run";
  disk.leave_free(5'500'000);
  const Exit exit = run(tiny_run(directory));
  EXPECT_EQ(exit.status, 1);
  EXPECT_THAT(exit.err, HasSubstr("is nearly full"));
  EXPECT_GT(std::filesystem::space(disk.path()).available, 2'000'000U);
  EXPECT_GT(totals_of(directory).steps, 0);
  expect_whole(directory);
  EXPECT_EQ(train::read_checkpoint(directory / "checkpoint.safetensors").run.goal_seconds, 300);
}

}  // namespace
}  // namespace kiai::test
