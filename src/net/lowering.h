// Turns kiai's architecture into an op list.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "net/architecture.h"
#include "net/graph.h"

namespace kiai {

// One layer's numbers, with any normalisation folded in.
struct LayerWeights {
  std::vector<float> weights;  // [out][ky][kx][in]
  std::vector<float> bias;
};

using WeightSource = std::function<LayerWeights(const Layer& layer, int in_channels)>;

// Rounds the weights to fp16, which halves the file and makes every back end run the same numbers.
Graph lower_architecture(NetShape shape, const WeightSource& source);

// Random weights that keep activations near unit size, for benchmarks and tests.
Graph random_net(NetShape shape, std::uint64_t seed);

}  // namespace kiai
