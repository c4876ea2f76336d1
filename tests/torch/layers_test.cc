// Each layer's forward pass, and targets that are not in kiai's table.
#include <gmock/gmock.h>

#include "backend/reference/reference_backend.h"
#include "net/inputs/katago_codec.h"
#include "support/shapes.h"
#include "torch/trial.h"
#include "train/checkpoint/warm_start.h"
#include "train/learner/torch/device_window.h"

namespace kiai::test {
namespace {

TEST(Layers, GiveWhatTheReferenceBackEndDoes) {
  for (const auto norm : {net::NetShape::Norm::kBatch, net::NetShape::Norm::kFixup}) {
    Trial trial{.shape = every_layer_shape(2), .size = {5, 3}};
    trial.shape.norm = norm;
    const data::Rows rows = trial.rows(16);
    const auto learner = trial.learner(trial.opinionated(), rows);
    trial.train(*learner, 16, 0, 3);
    const net::Graph graph = train::export_graph(trial.shape, learner->state());

    const auto reference = backend::make_reference_backend();
    const auto batch = reference->make_batch({trial.size, graph.io_shape(), 1});
    go::Position position(trial.size, {});
    for (const go::Move move : {1, 7, 13}) position.play(move);
    backend::add_position(*batch, position);
    batch->submit(reference->load(graph));
    batch->wait();
    const net::StoredTensor expected{.values = {batch->output(0).begin(), batch->output(0).end()}};
    // The export rounds its weights to fp16.
    EXPECT_LT(relative_distance({.values = learner->evaluate(*batch)}, expected), 2e-3);
  }
}

TEST(Layers, AllTheirParametersLearn) {
  const Trial trial{every_layer_shape()};
  const auto learner = trial.learner(trial.initial(), trial.rows(16));
  const double first = trial.train(*learner, 16).total;
  trial.train(*learner, 16, 1, 8);
  EXPECT_LT(trial.train(*learner, 16, 9).total, first);
  for (const auto& [name, tensor] : learner->state()) {
    if (name.starts_with("momentum/block1")) {
      EXPECT_THAT(tensor.values, testing::Contains(testing::Ne(0))) << name;
    }
  }
}

TEST(AddedTarget, ATrainedStateGoesOnAndLearnsIt) {
  Trial trial;
  const auto earlier = trial.learner(trial.opinionated(), trial.rows(16));
  trial.train(*earlier, 16, 0, 3);
  net::TensorMap state = earlier->state();
  const train::Losses before = trial.train(*earlier, 16, 3);

  trial.other_layout = layout_with_fullness();
  const std::vector<data::Target> targets(trial.other_layout->targets.begin(),
                                          trial.other_layout->targets.end());
  train::change_heads(state, train::heads_of(data::targets_for(*net::native::codec())),
                      train::heads_of(targets));
  const auto learner = trial.learner(state, trial.rows(16));
  const train::Losses after = trial.train(*learner, 16, 3);
  for (const auto& [name, value] : before.by_name) {
    EXPECT_NEAR(loss(after, name), value, 1e-4) << name;
  }
  EXPECT_NEAR(after.total, before.total + 2 * loss(after, "fullness"), 1e-4);
  trial.train(*learner, 16, 4, 20);
  EXPECT_LT(loss(trial.train(*learner, 16, 24), "fullness"), loss(after, "fullness") / 2);
}

TEST(DeviceWindow, UnpacksMoreThanSixteenPlanes) {
  const std::shared_ptr<const net::Codec> codec = net::katago_codec({});
  const go::BoardSize size{4, 4};
  data::Rows rows{size, {codec, {}, data::targets_for(*net::native::codec())}};
  ASSERT_GT(rows.layout.planes, 16);
  rows.resize(1);
  for (const int byte : {0, 2}) std::ranges::fill(rows.grid(0, byte), 2 + byte);
  train::DeviceWindow window(rows.layout, size, 1, at::TensorOptions(at::kFloat));
  const std::vector<train::Slot> slots{{0, size}};
  window.store(rows, slots);
  Random random(1);
  const at::Tensor counts = window.draw(slots, random).planes.sum({0, 1, 2});
  std::vector<float> expected(rows.layout.planes);
  expected[1] = expected[18] = 16;
  EXPECT_TRUE(counts.equal(at::tensor(expected)));
}

}  // namespace
}  // namespace kiai::test
