// A chain's weights, as the stream that kernels/transformer/chain_args.h describes.
#pragma once

#include <vector>

#include "backend/cuda/fused/chains.h"
#include "base/numeric.h"

namespace kiai::backend::cuda::fused {

std::vector<Half> pack_chain(const net::Graph& graph, const ChainStage& chain);

}  // namespace kiai::backend::cuda::fused
