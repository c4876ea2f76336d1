// Runs a chain one matrix at a time. See kernels/transformer/matmul_args.h.
#pragma once

#include <span>
#include <vector>

#include "backend/cuda/fused/tiles.h"
#include "backend/cuda/kernels/transformer/matmul_args.h"

namespace kiai::backend::cuda::fused {

struct MatmulTile {
  const char* name;  // Its kernel's.
  Family family;
  int most_warps;
  int fragments;
  int columns;
  int depth_step = kChannelGroup;  // A matrix's depth must be a multiple of it.
};

std::span<const MatmulTile> all_matmul_tiles();

struct MatmulLaunch {
  const MatmulTile* tile = nullptr;
  MatmulArgs args{};
  int blocks_across = 0;
  int blocks_along = 0;
  int threads = 0;
  int shared_bytes = 0;
};

// Room for the tensors that the chain kernels keep in registers.
struct ChainScratch {
  Unit* hidden = nullptr;        // The feed-forward link's, after its gates.
  Unit* outer_normed = nullptr;  // The bottleneck's.
};

// `concurrency` such chains share the card.
std::vector<MatmulLaunch> plan_matmuls(const ChainArgs& chain, int width, ChainScratch scratch,
                                       int concurrency, const TileLimits& limits);

}  // namespace kiai::backend::cuda::fused
