// A small learner with its rows, for tests that change one thing about it.
#pragma once

#include <cmath>
#include <optional>

#include "backend/measure/accuracy.h"
#include "support/fake_backend.h"
#include "support/games.h"
#include "support/rows.h"
#include "train/learner/parameters.h"
#include "train/learner/torch/torch_learner.h"

namespace kiai::test {

// Into adjacent slots, which it returns.
inline std::vector<train::Slot> store(train::Learner& learner, const data::Rows& rows,
                                      std::int64_t first_slot = 0) {
  std::vector<train::Slot> slots(rows.count());
  for (std::int64_t row = 0; row < rows.count(); ++row) slots[row] = {first_slot + row, rows.size};
  learner.store(rows, slots);
  return slots;
}

// The length of the difference over that of `expected`.
inline double relative_distance(const net::StoredTensor& actual,
                                const net::StoredTensor& expected) {
  double difference = 0;
  double length = 1e-12;
  for (std::size_t i = 0; i < expected.values.size(); ++i) {
    difference += std::pow(actual.values[i] - expected.values[i], 2);
    length += std::pow(expected.values[i], 2);
  }
  return std::sqrt(difference / length);
}

inline double loss(const train::Losses& losses, std::string_view name) {
  return data::loss_named(losses.by_name, name);
}

struct Trial {
  net::NetShape shape{1, 8};
  train::OptimizerParams optimizer{.learning_rate = 0.01F};  // The average is the current net.
  go::BoardSize size{4, 4};
  std::optional<data::RowLayout> other_layout;

  data::RowLayout layout() const {
    return other_layout.value_or(data::RowLayout(net::codec_of(shape, size), optimizer.targets));
  }

  net::TensorMap initial() const { return train::initial_state(shape, 1, size); }

  // With opinions, so that every layer shows in the loss and has a gradient.
  net::TensorMap opinionated() const {
    net::TensorMap state = initial();
    Random random(1);
    for (const train::Parameter& parameter : train::list_parameters(shape, size)) {
      if (parameter.group == train::Parameter::kStatistics) continue;
      net::StoredTensor& tensor = state.at("current/" + parameter.name);
      for (float& value : tensor.values) value += 0.1F * random.normal();
      state.at("average/" + parameter.name) = tensor;
    }
    return state;
  }

  // At least `count`.
  data::Rows rows(int count) const {
    Random random(1);
    data::Rows made{size, layout()};
    while (made.count() < count) made.append(random_game(size, 8, random));
    return made;
  }

  // On the CPU, whose fp32 lets tests be exact.
  std::unique_ptr<train::Learner> learner(const net::TensorMap& state,
                                          const data::Rows& stored) const {
    auto made = train::make_torch_learner_factory()->make({.shape = shape,
                                                           .size = size,
                                                           .layout = layout(),
                                                           .optimizer = optimizer,
                                                           .window_rows = stored.count()},
                                                          state);
    store(*made, stored);
    return made;
  }

  // Steps `first` to `first + count - 1`, each on the first `batch` rows.
  train::Losses train(train::Learner& trained, int batch, int first = 0, int count = 1,
                      float rate = 1) const {
    std::vector<train::Slot> slots(batch);
    for (int row = 0; row < batch; ++row) slots[row] = {row, size};
    for (int step = first; step < first + count; ++step) trained.train(slots, step, rate);
    return trained.take_losses();
  }

  // The output row in play.
  std::vector<float> play(const train::Learner& player, const data::Rows& stored, int row) const {
    FakeBackend backend;
    const auto batch = backend.make_batch({size, {.globals = stored.layout.globals}, 1});
    const net::NetInput input = batch->add();
    for (int point = 0; point < size.area(); ++point) {
      input.points[point] = input_word(stored, row, point);
    }
    std::copy_n(&stored.scalars[row * stored.layout.scalars], input.globals.size(),
                input.globals.begin());
    return player.evaluate(*batch);
  }
};

}  // namespace kiai::test
