// Turns a model into an op list.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "net/graph/graph.h"
#include "net/model/architecture.h"

namespace kiai::net {

// One layer's numbers, with any batch norm folded in.
struct LayerWeights {
  // A Conv's are [out][ky][kx][visible input]. A norm has its scales here, and attention its
  // frequencies.
  std::vector<float> weights;
  std::vector<float> bias;  // Empty if the layer has none.
};

struct WeightRequest {
  std::string name;
  int rows = 0;     // Output channels, or frequencies.
  int columns = 1;  // Weights in each row.
  bool has_bias = false;
  const layer::Conv* conv = nullptr;  // Null for any other layer.
  TensorId result = kNoTensor;        // What the layer's op will make in the op list.
};

using WeightSource = std::function<LayerWeights(const WeightRequest&)>;

// Rounds the convolutions of kiai's family to fp16, which halves the file and makes every back end
// run the same numbers. Leela Zero's stay, so that a run can start from exactly one of its nets.
Graph lower_architecture(const NetShape& shape, go::BoardSize size, const WeightSource& source);

// Random weights that keep activations near unit size, for benchmarks and tests.
Graph random_net(const NetShape& shape, std::uint64_t seed, go::BoardSize size = kFullBoard);

}  // namespace kiai::net
