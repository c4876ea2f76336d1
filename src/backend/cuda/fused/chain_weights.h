// A chain's weights, as the stream that kernels/transformer/chain_args.h describes.
#pragma once

#include <optional>
#include <vector>

#include "backend/backend.h"
#include "backend/cuda/fused/chains.h"
#include "backend/cuda/kernels/transformer/chain_int8_args.h"
#include "base/numeric.h"

namespace kiai::backend::cuda::fused {

std::vector<Half> pack_chain(const net::Graph& graph, const ChainStage& chain);

// See Int8ChainArgs.
struct Int8ChainWeights {
  std::vector<Half> stream;
  int stages = 0;
  std::vector<GateSteps> gate_steps;
  std::vector<float> qkv_steps;
};

// Empty unless `means` has each of the chain's RMS norms.
std::optional<Int8ChainWeights> pack_int8_chain(const net::Graph& graph, const ChainStage& chain,
                                                const Int8Means& means);

}  // namespace kiai::backend::cuda::fused
