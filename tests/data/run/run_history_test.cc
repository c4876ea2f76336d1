#include "data/run/run_history.h"

#include <gmock/gmock.h>

#include <cmath>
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
    for (const double now : seconds) {
      const HistoryPoint point{.seconds = now, .goal_seconds = 60};
      if (writer.is_due(point)) writer.add(point);
    }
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
              testing::ElementsAre(
                  HistoryPoint{0.5, 60, 0, 0, 0, 100},
                  HistoryPoint{1.5, 60, 2, 10, 320, 900, {{"policy", 2.25}, {"value", 0.75}}}));
}

TEST_F(RunHistoryTest, ANewLossGetsAColumnAndEarlierLinesAZero) {
  std::filesystem::copy(KIAI_SOURCE_DIR "/tests/samples/history-v1.csv", file);
  std::vector<HistoryPoint> expected = read_history(file).points;
  add_to_history(directory.path(), {HistoryEvent::Kind::kPurge, 3});
  std::ofstream(file, std::ios::app) << "2.000,60.000,1,1,1,1,2.0000,0.";
  expected.push_back({.seconds = 3, .losses = {{"policy", 2}, {"next-policy", 0.5}}});
  HistoryWriter(directory.path(), {"policy", "value", "next-policy"}).add(expected.back());
  expected.push_back({.seconds = 4, .losses = {{"value", 1}, {"lead", 7}}});
  HistoryWriter(directory.path(), {"policy", "value", "lead"}).add(expected.back());

  EXPECT_EQ(read_history(file).points, expected);
  EXPECT_EQ(read_history(file).events.size(), 1);
  EXPECT_THAT(read_file(file, 1000),
              testing::AllOf(testing::HasSubstr("value_loss,next_policy_loss,lead_loss\n"),
                             testing::HasSubstr("0.7500,0,0\n")));
}

TEST_F(RunHistoryTest, KeepsSmallMeasuresApartFromTheLosses) {
  HistoryPoint point{.losses = {{"policy", 2}}, .measures = {{"learning-rate", 1.5e-6}}};
  const HistoryPoint expected = point;
  point.measures.emplace_back("gradient-norm", std::nan(""));
  HistoryWriter(directory.path(), {}, {"learning-rate", "gradient-norm"}).add(point);
  EXPECT_THAT(read_history(file).points, testing::ElementsAre(expected));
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
