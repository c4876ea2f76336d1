// Fits a chain to the card and the batch. See kernels/transformer/chain_args.h.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "backend/cuda/fused/tiles.h"
#include "backend/cuda/kernels/transformer/chain_args.h"

namespace kiai::backend::cuda::fused {

struct ChainLaunch {
  ChainArgs args;
  int blocks = 0;  // In each row of the grid.
  int rows = 1;
  int threads = 0;
  int shared_bytes = 0;
  std::optional<SumPartsArgs> sum;  // For a launch that follows.
};

// Otherwise it runs as matmuls: mma.sync is slow with few warps on a multiprocessor, and a small
// shared memory cannot hold a wide chain. `concurrency` such chains share the card.
bool suits_chain_kernel(int width, int cells, int concurrency, const TileLimits& limits);

// The room that split chains need for their parts, with up to that many cells.
std::size_t chain_part_units(int width, int cells, const TileLimits& limits);

// `whole` has the tensors and constants of every link, and counts all of its chunks. It must suit
// the chain kernel.
std::vector<ChainLaunch> plan_chain(const ChainArgs& whole, int width, Unit* parts, int concurrency,
                                    const TileLimits& limits);

}  // namespace kiai::backend::cuda::fused
