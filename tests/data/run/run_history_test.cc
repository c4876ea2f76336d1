#include "data/run/run_history.h"

#include <gmock/gmock.h>

#include <fstream>

#include "base/error.h"
#include "base/io/scratch_directory.h"

namespace kiai::test {
namespace {

using namespace data;

class RunHistoryTest : public testing::Test {
 protected:
  void train_through(std::initializer_list<double> seconds) const {
    HistoryWriter writer(directory.path());
    for (const double now : seconds) writer.offer({.seconds = now, .goal_seconds = 60});
  }

  std::vector<double> stored_seconds() const {
    std::vector<double> seconds;
    for (const HistoryPoint& point : read_history(file).points) seconds.push_back(point.seconds);
    return seconds;
  }

  ScratchDirectory directory;
  Path file = directory.path() / kHistoryName;
};

TEST_F(RunHistoryTest, ReadsVersion1) {
  EXPECT_THAT(read_history(KIAI_SOURCE_DIR "/tests/samples/history-v1.csv").points,
              testing::ElementsAre(HistoryPoint{0.5, 60, 0, 0, 0, 100, 0, 0},
                                   HistoryPoint{1.5, 60, 2, 10, 320, 900, 2.25, 0.75}));
}

TEST_F(RunHistoryTest, RefusesANewerVersion) {
  std::ofstream(file) << "# kiai-history 2\n";
  EXPECT_THROW(read_history(file), Error);
}

TEST_F(RunHistoryTest, WritesWhatIsDueAndTheEnd) {
  train_through({1, 1.5, 2, 59.5, 60, 60.25});
  EXPECT_EQ(stored_seconds(), (std::vector{1.0, 2.0, 59.5, 60.0}));
}

TEST_F(RunHistoryTest, ForgetsWhatACrashTookBack) {
  train_through({1, 2, 3, 4});
  std::ofstream(file, std::ios::app) << "5.000,60.000,1,1,1,1,2.0000,0.";
  EXPECT_EQ(stored_seconds().back(), 4);
  train_through({});
  EXPECT_EQ(stored_seconds().back(), 4);
  train_through({2.5});
  EXPECT_EQ(stored_seconds(), (std::vector{1.0, 2.0, 2.5}));
}

TEST_F(RunHistoryTest, KeepsEventsWhereTheyHappened) {
  using enum HistoryEvent::Kind;
  add_to_history(directory.path(), {kRollback, 0});
  train_through({1, 2});
  std::ofstream(file, std::ios::app) << "3.000,60.000,1,1,1,1,2.0000,0.";
  add_to_history(directory.path(), {kPurge, 120});
  train_through({1.5});
  EXPECT_THAT(read_history(file).events,
              testing::ElementsAre(HistoryEvent{kRollback, 0}, HistoryEvent{kPurge, 120, {2, 60}}));
  EXPECT_EQ(stored_seconds(), (std::vector{1.0, 1.5}));
}

TEST_F(RunHistoryTest, IsTrainingWhileAWriterLives) {
  std::optional<HistoryWriter> writer(directory.path());
  EXPECT_TRUE(read_history(file).is_training);
  writer.reset();
  EXPECT_FALSE(read_history(file).is_training);
}

}  // namespace
}  // namespace kiai::test
