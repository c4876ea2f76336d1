// A small learner with its rows, for tests that change one thing about it.
#pragma once

#include <cmath>

#include "backend/accuracy.h"
#include "support/fake_backend.h"
#include "support/games.h"
#include "train/parameters.h"
#include "train/torch/torch_learner.h"

namespace kiai::test {

// Into adjacent slots, which it returns.
inline std::vector<Slot> store(Learner& learner, const Rows& rows, std::int64_t first_slot = 0) {
  std::vector<Slot> slots(rows.count());
  for (std::int64_t row = 0; row < rows.count(); ++row) slots[row] = {first_slot + row, rows.size};
  learner.store(rows, slots);
  return slots;
}

// The length of the difference over that of `expected`.
inline double relative_distance(const StoredTensor& actual, const StoredTensor& expected) {
  double difference = 0;
  double length = 1e-12;
  for (std::size_t i = 0; i < expected.values.size(); ++i) {
    difference += std::pow(actual.values[i] - expected.values[i], 2);
    length += std::pow(expected.values[i], 2);
  }
  return std::sqrt(difference / length);
}

struct Trial {
  NetShape shape{1, 8};
  OptimizerParams optimizer{.learning_rate = 0.01F};  // The average is the current net.
  BoardSize size{4, 4};

  TensorMap initial() const { return initial_state(shape, 1, size); }

  // With opinions, so that every layer shows in the loss and has a gradient.
  TensorMap opinionated() const {
    TensorMap state = initial();
    Random random(1);
    for (const Parameter& parameter : list_parameters(shape, size)) {
      if (parameter.group == Parameter::kStatistics) continue;
      StoredTensor& tensor = state.at("current/" + parameter.name);
      for (float& value : tensor.values) value += 0.1F * random.normal();
      state.at("average/" + parameter.name) = tensor;
    }
    return state;
  }

  // At least `count`.
  Rows rows(int count) const {
    Random random(1);
    Rows made{size, codec_of(shape, size)};
    while (made.count() < count) made.append(random_game(size, 8, random));
    return made;
  }

  // On the CPU, whose fp32 lets tests be exact.
  std::unique_ptr<Learner> learner(const TensorMap& state, const Rows& stored) const {
    auto made = make_torch_learner_factory()->make(
        {.shape = shape, .size = size, .optimizer = optimizer, .window_rows = stored.count()},
        state);
    store(*made, stored);
    return made;
  }

  // Steps `first` to `first + count - 1`, each on the first `batch` rows.
  Losses train(Learner& trained, int batch, int first = 0, int count = 1, float rate = 1) const {
    std::vector<Slot> slots(batch);
    for (int row = 0; row < batch; ++row) slots[row] = {row, size};
    for (int step = first; step < first + count; ++step) trained.train(slots, step, rate);
    return trained.take_losses();
  }

  // The output row in play.
  std::vector<float> play(const Learner& player, const Rows& stored, int row) const {
    FakeBackend backend;
    const auto batch = backend.make_batch({size, {.globals = input_globals(shape)}, 1});
    const NetInput input = batch->add();
    const int length = size.area() + 1;
    const std::uint8_t* grids = &stored.grids[row * Rows::grid_bytes(size)];
    for (int point = 0; point < size.area(); ++point) {
      input.points[point] = grids[Rows::kPlanesLow * length + point] +
                            256 * grids[Rows::kPlanesHigh * length + point];
    }
    std::copy_n(&stored.scalars[row * Rows::kScalars], input.globals.size(), input.globals.begin());
    return player.evaluate(*batch);
  }
};

}  // namespace kiai::test
