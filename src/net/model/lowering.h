// Turns an architecture into an op list.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "net/graph/graph.h"
#include "net/model/architecture.h"

namespace kiai::net {

// One layer's numbers, with any normalisation folded in.
struct LayerWeights {
  std::vector<float> weights;  // [out][ky][kx][visible input]
  std::vector<float> bias;
};

// `in_channels` counts the visible inputs, and the layer's Conv will make the tensor `result`.
using WeightSource =
    std::function<LayerWeights(const Layer& layer, int in_channels, TensorId result)>;

// Rounds the weights of kiai's family to fp16, which halves the file and makes every back end run
// the same numbers. Leela Zero's stay, so that a run can start from exactly one of its nets.
Graph lower_architecture(const NetShape& shape, go::BoardSize size, const WeightSource& source);

// Random weights that keep activations near unit size, for benchmarks and tests.
Graph random_net(const NetShape& shape, std::uint64_t seed, go::BoardSize size = kFullBoard);

}  // namespace kiai::net
