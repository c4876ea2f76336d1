// Runs graphs on inputs that need not come from a Go position.
#pragma once

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "backend/factory.h"
#include "backend/measure/accuracy.h"
#include "base/random.h"

namespace kiai::test {

// With no checks for faults, which would mend a kernel's NaN. Null, with the reason, on a machine
// that lacks the device.
inline std::unique_ptr<backend::Backend> open_if_present(const backend::BackendConfig& config,
                                                         std::string& why_not) {
  try {
    return backend::make_unchecked_backend(config);
  } catch (const backend::NoDevice& error) {
    why_not = error.what();
    return nullptr;
  }
}

inline bool is_emulated(const backend::Backend& backend) {
  return backend.info().device.starts_with("emulated");
}

struct RawInput {
  std::vector<std::uint32_t> points;
  std::vector<float> globals;
};

inline std::vector<RawInput> random_inputs(const net::Graph& graph, go::BoardSize size, int count) {
  Random random(size.area());
  std::vector<RawInput> inputs(count);
  for (RawInput& input : inputs) {
    for (int point = 0; point < size.area(); ++point) {
      input.points.push_back(random.next() >> (64 - graph.shape(net::kPlanesTensor).channels));
    }
    for (int i = 0; i < graph.io_shape().globals; ++i) input.globals.push_back(random.normal());
  }
  return inputs;
}

inline backend::OutputRows run(backend::Batch& batch, const backend::NetHandle& net,
                               std::vector<RawInput> inputs) {
  batch.clear();
  for (RawInput& input : inputs) backend::copy_input({input.points, input.globals}, batch.add());
  batch.submit(net);
  batch.wait();
  backend::OutputRows rows;
  for (int i = 0; i < batch.size(); ++i) {
    rows.emplace_back(batch.output(i).begin(), batch.output(i).end());
  }
  return rows;
}

inline backend::OutputRows run(backend::Backend& backend, const net::Graph& graph,
                               go::BoardSize size, const std::vector<RawInput>& inputs) {
  const auto batch = backend.make_batch({size, graph.io_shape(), static_cast<int>(inputs.size())});
  return run(*batch, backend.load(graph), inputs);
}

// Errors count relative to the largest value of the expected row, or to 1 if that is larger.
inline testing::AssertionResult rows_agree(const backend::OutputRows& actual,
                                           const backend::OutputRows& expected, double tolerance) {
  int wrong = 0;
  int wrong_rows = 0;
  double worst = 0;
  std::string first;
  for (std::size_t row = 0; row < expected.size(); ++row) {
    double scale = 1;
    for (const float value : expected[row]) scale = std::max<double>(scale, std::fabs(value));
    const int wrong_before = wrong;
    for (std::size_t i = 0; i < expected[row].size(); ++i) {
      const double error = std::fabs(actual[row][i] - expected[row][i]) / scale;
      if (error < tolerance) continue;
      worst = std::max(worst, error);
      if (++wrong > 8) continue;
      first += fmt::format(" [{}][{}] {:.5g}/{:.5g}", row, i, actual[row][i], expected[row][i]);
    }
    wrong_rows += wrong > wrong_before ? 1 : 0;
  }
  if (wrong == 0) return testing::AssertionSuccess();
  return testing::AssertionFailure()
         << fmt::format("{} wrong in {} of {} rows of {}, worst {:.3g}; [row][index] got/want:{}",
                        wrong, wrong_rows, expected.size(), expected[0].size(), worst, first);
}

// `count` of `items`, in an order that depends only on the two counts.
template <class T>
std::vector<T> repeat_shuffled(const std::vector<T>& items, int count) {
  std::vector<T> repeated;
  repeated.reserve(count);
  for (int i = 0; i < count; ++i) repeated.push_back(items[i % items.size()]);
  Random(count).shuffle(std::span(repeated));
  return repeated;
}

}  // namespace kiai::test
