#include <gmock/gmock.h>

#include <cmath>

#include "base/numeric.h"
#include "base/text/text.h"
#include "net/formats/leela/writer.h"
#include "support/program.h"
#include "support/shapes.h"
#include "torch/trial.h"
#include "train/checkpoint/export_check.h"
#include "train/checkpoint/warm_start.h"

namespace kiai::test {
namespace {

TEST(Shapes, EachLearnsAndExportsWhatItComputesUnderEveryNorm) {
  using enum net::NetShape::Norm;
  for (const auto& [name, shape] : every_architecture()) {
    for (const auto norm : {kBatch, kGhost, kRenorm, kFixup}) {
      SCOPED_TRACE(name + ", norm " + std::to_string(static_cast<int>(norm)));
      Trial trial{shape};
      trial.shape.norm = norm;
      trial.shape.ghost_rows = 6;
      const auto learner = trial.learner(trial.initial(), trial.rows(16));
      const double first = trial.train(*learner, 16).total;
      trial.train(*learner, 16, 1, 8);
      EXPECT_LT(trial.train(*learner, 16, 9).total, first);

      const net::TensorMap state = learner->state();
      EXPECT_NO_THROW(train::validate_state(trial.shape, state, trial.size));
      EXPECT_NO_THROW(train::check_export(train::export_graph(trial.shape, state, trial.size),
                                          *learner, trial.size,
                                          *net::codec_of(trial.shape, trial.size)));
    }
  }
}

TEST(WarmStart, TrainingBeginsWithTheNetsOwnFunction) {
  for (const auto& [name, shape] : every_architecture()) {
    Trial trial{shape};
    const net::Net net = net_of_shape(shape, trial.size);
    const net::RecognizedNet found = net::recognize_architecture(net);
    const data::Rows rows = trial.rows(16);
    const auto learner = trial.learner(train::state_from_net(found, shape, 1, trial.size), rows);
    const std::vector<float> before = trial.play(*learner, rows, 5);
    EXPECT_TRUE(learner->state().contains(train::kUnfittedNorms));
    const double first = trial.train(*learner, 16, 0, 1, /*rate=*/0).total;
    EXPECT_FALSE(learner->state().contains(train::kUnfittedNorms));
    EXPECT_THAT(trial.play(*learner, rows, 5),
                testing::Pointwise(testing::FloatNear(0.02F), before))
        << name;

    // Under Fixup, training computes what play does.
    trial.shape.norm = net::NetShape::Norm::kFixup;
    const auto unnormalized =
        trial.learner(train::state_from_net(found, trial.shape, 1, trial.size), rows);
    EXPECT_NEAR(first, trial.train(*unnormalized, 16).total, 1e-3) << name;
  }
}

TEST(WarmStart, AGrownNetKeepsItsLossAndPutsItsNewPartsToUse) {
  const Trial small;
  const Trial large{{2, 12}};
  const data::Rows rows = small.rows(16);
  const net::TensorMap state = small.opinionated();
  const auto grown =
      large.learner(train::grow_state(state, small.shape, large.shape, 1, large.size), rows);
  EXPECT_NEAR(large.train(*grown, 16).total, small.train(*small.learner(state, rows), 16).total,
              1e-5);
  EXPECT_THAT(grown->state().at("current/block2.second.gain").values,
              testing::Contains(testing::Ne(0)));
  EXPECT_NE(grown->state().at("current/head.global.weight").values[11], 0);
}

TEST(LeelaZeroShape, StartsWithTheLossesOfUniformGuesses) {
  const Trial trial{{1, 8, net::NetShape::Family::kLeelaZero}};
  data::Rows rows = trial.rows(2);
  target_scalars(rows, 0, "value")[0] = -1;
  target_scalars(rows, 1, "value")[0] = 0;
  const train::Losses losses = trial.train(*trial.learner(trial.initial(), rows), 2);
  EXPECT_NEAR(loss(losses, "policy"), std::log(17), 1e-5);
  EXPECT_NEAR(loss(losses, "value"), 0.5, 1e-6);
  EXPECT_NEAR(losses.total, std::log(17) + 0.5, 1e-5);
}

TEST(LeelaZeroShape, LeelazGivesATrainedNetsOutputs) {
  const Path leelaz = "/usr/games/leelaz";
  if (!std::filesystem::exists(leelaz)) GTEST_SKIP() << "this test needs " << leelaz;
  const Trial trial{.shape = {1, 8, net::NetShape::Family::kLeelaZero}, .size = net::kFullBoard};
  const auto learner = trial.learner(trial.opinionated(), trial.rows(8));
  trial.train(*learner, 8, 0, 3);
  const net::Net net{train::export_graph(trial.shape, learner->state()),
                     {},
                     net::codec_of(trial.shape, net::kFullBoard)};
  const ScratchDirectory directory;
  const Path weights = directory.path() / "weights.txt";
  write_file_atomically(weights, net::encode_leela_net(net));

  const Exit exit = Process({leelaz, "--cpu-only", "-g", "-t", "1", "--noponder", "-w", weights},
                            "play b C17\nplay w E16\nplay b Q3\nheatmap 0\nquit\n")
                        .wait();
  ASSERT_EQ(exit.status, 0) << exit.err;
  go::Position position(net::kFullBoard, {});
  for (const auto& [x, y] : {std::pair{2, 2}, {4, 3}, {15, 16}}) {
    position.play(net::kFullBoard.point(x, y));
  }
  FakeBackend backend;
  const auto batch = backend.make_batch({net::kFullBoard, net.graph.io_shape(), 1});
  backend::add_position(*batch, position, *net.codec);
  std::vector<float> row = learner->evaluate(*batch);
  const float win = net.codec->prediction(row, net::Framing::of(position, 0)).win;
  row.pop_back();
  softmax(row);
  ASSERT_GT(std::ranges::max(row), 0.02) << "too flat to tell";

  // The heat map ends the log: thousandths, rounded down, by point and for the pass.
  const std::vector<std::string_view> words = split_words(exit.err);
  const auto pass = std::ranges::find(words, "pass:");
  ASSERT_TRUE(pass - words.begin() >= go::kMaxArea && words.end() - pass >= 4) << exit.err;
  for (go::Point point = 0; point < go::kMaxArea; ++point) {
    if (position.board().at(point) != go::Color::kEmpty) continue;
    EXPECT_NEAR(parse_number<int>(pass[point - go::kMaxArea]).value() + 0.5, 1000 * row[point],
                0.51);
  }
  EXPECT_NEAR(parse_number<int>(pass[1]).value() + 0.5, 1000 * row.back(), 0.51);
  EXPECT_NEAR(parse_number<float>(pass[3]).value(), win, 1e-4);
}

}  // namespace
}  // namespace kiai::test
