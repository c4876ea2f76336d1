// Arguments of the attention that lies between two chains. Its heads are 32 wide, and the chain
// before it has turned its queries and keys, and scaled the queries by log2(e) / sqrt(32).
#pragma once

#include "backend/cuda/kernels/strip.h"

// X(name, fragments of 16 queries that a warp takes at a time)
#define KIAI_CHAIN_ATTENTION_KERNELS(X) X(chain_attention_16, 1) X(chain_attention_32, 2)

namespace kiai::backend::cuda::fused {

inline constexpr int kChainHeadWidth = 32;
inline constexpr int kChainAttentionWarps = 4;
// A head's keys and values stay in shared memory: the largest board's, in whole fragments. A
// barrier follows them.
inline constexpr int kMostKeys = 368;
inline constexpr int kChainAttentionSharedBytes =
    (2 * kChainHeadWidth / kUnitChannels * kMostKeys + 1) * sizeof(Unit);
// Keys arrive in groups, so that work starts with the first.
inline constexpr int kGroupKeys = 32 * kChainAttentionWarps;
inline constexpr int kKeyGroups = (kMostKeys + kGroupKeys - 1) / kGroupKeys;

// A column of the grid takes one head of one board, and its rows share the queries.
struct ChainAttentionArgs {
  Strip strip;
  const Unit* input;
  Unit* output;
  int heads;
  bool deals_channels;  // By column_of, as a matmul needs them to meet the chain's weights.
};

}  // namespace kiai::backend::cuda::fused
