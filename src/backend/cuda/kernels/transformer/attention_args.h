// Arguments of the attention kernels. A block takes one head and a run of one board's queries.
#pragma once

#include "backend/cuda/kernels/strip.h"

// X(name, width): the widest key or value that each kernel takes.
#define KIAI_ATTENTION_KERNELS(X) X(attention_32, 32) X(attention_64, 64) X(attention_128, 128)

namespace kiai::backend::cuda::fused {

inline constexpr int kWidestHead = 128;
inline constexpr int kAttentionQueries = 128;
inline constexpr int kAttentionKeys = 64;  // At a time.
inline constexpr int kAttentionThreads = 2 * kAttentionQueries;

// The queries pass through the room that keys and values take later.
static_assert(kAttentionQueries == 2 * kAttentionKeys);
constexpr int attention_shared_bytes(int width) { return kAttentionQueries * width * 2; }

// See net::Attention.
struct AttentionArgs {
  Strip strip;
  const Unit* input;
  Unit* output;
  const float* frequencies;  // May be null.
  int heads;
  int key_heads;
  int key_width;
  int value_width;
};

}  // namespace kiai::backend::cuda::fused
