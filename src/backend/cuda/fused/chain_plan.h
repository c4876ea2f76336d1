// Fits a chain to the card and the batch. See kernels/chain_args.h.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "backend/cuda/fused/tiles.h"
#include "backend/cuda/kernels/chain_args.h"

namespace kiai::backend::cuda::fused {

struct ChainLaunch {
  ChainArgs args;
  int blocks = 0;  // In each row of the grid.
  int rows = 1;
  int threads = 0;
  int shared_bytes = 0;
  std::optional<SumPartsArgs> sum;  // For a launch that follows.
};

// The widest trunk whose chain fits in shared memory.
int widest_chain(const TileLimits& limits);

// The room that split chains need for their parts, with up to that many cells.
std::size_t chain_part_units(int width, int cells, const TileLimits& limits);

// `whole` has the tensors and constants of every link, and counts all of its chunks. `concurrency`
// such chains share the card.
std::vector<ChainLaunch> plan_chain(const ChainArgs& whole, int width, Unit* parts, int concurrency,
                                    const TileLimits& limits);

}  // namespace kiai::backend::cuda::fused
