#include "data/run/tensorboard.h"

#include <gmock/gmock.h>

#include "base/io/scratch_directory.h"
#include "data/run/run_directory.h"
#include "support/event_files.h"
#include "support/file_size_limit.h"

namespace kiai::test {
namespace {

using namespace data;
using testing::ElementsAre;
using testing::Pair;

class EventFiles : public testing::Test {
 protected:
  // A step takes a second, and has ten samples.
  static HistoryPoint point_at(int steps, double loss = 1) {
    return {.seconds = 1.0 * steps,
            .steps = steps,
            .samples = 10 * steps,
            .losses = {{"policy", loss}}};
  }

  void train(int start, std::initializer_list<int> steps, double loss = 1) {
    HistoryWriter history(path);
    writer.emplace(run.folder(), point_at(start));
    for (const int step : steps) {
      history.add(point_at(step, loss));
      writer->add(point_at(step, loss));
    }
  }

  void rate(int number, int steps, double elo) const {
    const RunIndex index(path, /*create=*/true);
    index.add(NetEntry{.number = number, .steps = steps});
    index.set_rating(number, {elo, 1});
  }

  ScratchDirectory scratch;
  Path path = scratch.path();
  RunDirectory run{path};
  std::optional<TensorBoardWriter> writer;
};

TEST_F(EventFiles, HaveEachStepOnceAndNoneThatACrashTookBack) {
  train(0, {2, 2, 4, 6, 8});
  train(5, {7}, 2);
  const auto expected = ElementsAre(Pair(2, 1), Pair(4, 1), Pair(7, 2));
  EXPECT_THAT(scalars_of(path)["loss/policy"], expected);
  EXPECT_THAT(scalars_of(path)["speed/samples"],
              ElementsAre(Pair(2, 10), Pair(4, 10), Pair(7, 10)));
}

TEST_F(EventFiles, LeaveOutLostStepsThatTheHistoryStillHas) {
  train(0, {2, 4, 6});
  // The first step after the crash comes later on the clock than the lost one did.
  HistoryWriter(path).add({.seconds = 7, .steps = 5, .losses = {{"policy", 2}}});
  train(9, {});
  EXPECT_THAT(scalars_of(path)["loss/policy"], ElementsAre(Pair(2, 1), Pair(4, 1), Pair(5, 2)));
}

TEST_F(EventFiles, GetNewRatingsAtOnceAndRefittedOnesWhenRewritten) {
  rate(0, 0, 0);
  rate(1, 2, 100);
  train(0, {3});
  rate(1, 2, 120);
  rate(2, 4, 200);
  writer->add(point_at(5));
  EXPECT_THAT(scalars_of(path)["rating/elo"], ElementsAre(Pair(0, 0), Pair(2, 100), Pair(4, 200)));
  writer->rewrite();
  EXPECT_THAT(scalars_of(path)["rating/elo"], ElementsAre(Pair(0, 0), Pair(2, 120), Pair(4, 200)));
}

TEST_F(EventFiles, DoNotPileUpAndSpareThoseOfOtherPrograms) {
  train(0, {1});
  const Path foreign = path / kTensorBoardName / "events.out.tfevents.0000000001.host";
  write_file_atomically(foreign, "");
  for (int i = 0; i < 10; ++i) train(1, {});
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(foreign.parent_path()), {}), 6);
  EXPECT_TRUE(std::filesystem::exists(foreign));
  EXPECT_THAT(scalars_of(path)["loss/policy"], ElementsAre(Pair(1, 1)));
}

TEST_F(EventFiles, AFailedWriteKeepsTheEarlierFile) {
  train(0, {1, 2});
  {
    const FileSizeLimit limit(100);
    writer->rewrite();
    writer->add(point_at(3));
  }
  EXPECT_THAT(scalars_of(path)["loss/policy"], ElementsAre(Pair(1, 1), Pair(2, 1)));
}

TEST_F(EventFiles, CountTowardsTheDiskLimit) {
  train(0, {1});
  EXPECT_NO_THROW(run.limit_disk_use(1'000'000));
  const Path file = *std::filesystem::directory_iterator(path / kTensorBoardName);
  std::filesystem::resize_file(file, 1'000'000);
  EXPECT_THROW(run.limit_disk_use(1'000'000), Error);
}

}  // namespace
}  // namespace kiai::test
