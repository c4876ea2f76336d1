// Arguments of the chain kernels that read their RMS norms in INT8. See chain_args.h.
//
// That covers the gates G and U of the feed-forward link, and the qkv link: about three fifths of a
// chain's products. Each cell is scaled so that its largest channel becomes 127. The other products
// add to a trunk, whose sums are floats, so they stay in fp16.
//
// A step is what 1 stands for among such integers.
#pragma once

#include "backend/cuda/kernels/transformer/chain_args.h"

namespace kiai::backend::cuda::fused {

// A slice in INT8 has the same units as one in fp16. Each chunk starts a new stage.
inline constexpr int kInt8SliceDepth = 2 * kSliceDepth;

// A lane packs its two pairs of every 16 columns into one word. This is the column at that depth.
constexpr int column_at_int8_depth(int depth) {
  return depth / 16 * 16 + depth % 4 / 2 * 8 + depth % 16 / 4 * 2 + depth % 2;
}

// Of the weights in one chunk of the feed-forward link.
struct alignas(8) GateSteps {
  float gate;
  float up;
};

// The qkv link takes a chunk each of the queries, keys and values in turn, so that the first two
// share their sines and cosines.
struct Int8ChainArgs {
  ChainArgs chain;
  const GateSteps* gate_steps;
  const float* qkv_steps;  // Of each output channel's weights.
};

}  // namespace kiai::backend::cuda::fused
