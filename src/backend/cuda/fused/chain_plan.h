// Fits a chain, and the attention after it, to the card and the batch. See
// kernels/transformer/chain_args.h. `concurrency` such batches share the card.
#pragma once

#include "backend/cuda/fused/tiles.h"
#include "backend/cuda/kernels/transformer/chain_args.h"

namespace kiai::backend::cuda::fused {

struct ChainLaunch {
  ChainArgs args;
  int blocks = 0;
  int threads = 0;
  int shared_bytes = 0;
};

// Otherwise it runs as matmuls: a small batch would leave most of the card idle, and a small shared
// memory cannot hold a wide chain.
bool suits_chain_kernel(int width, int cells, int concurrency, const TileLimits& limits);

// `links` has the tensors, constants and chunks of every link. It must suit the chain kernel.
ChainLaunch plan_chain(const ChainArgs& links, int width, int concurrency,
                       const TileLimits& limits);

struct ChainAttentionLaunch {
  const char* kernel = nullptr;
  int rows = 0;  // Blocks that share each head's queries.
  int threads = 0;
};

ChainAttentionLaunch plan_chain_attention(const Strip& strip, int heads, int concurrency,
                                          const TileLimits& limits);

}  // namespace kiai::backend::cuda::fused
