// Arguments of the kernel that times mma.sync with each precision of sums. It runs as one block.
#pragma once

#include "backend/cuda/kernels/strip.h"

namespace kiai::backend::cuda::fused {

inline constexpr int kSumTimingThreads = 256;
inline constexpr int kSumTimingSharedBytes = kSumTimingThreads * sizeof(Unit);

struct SumTiming {
  // For the same products.
  std::uint32_t fp32_clocks;
  std::uint32_t fp16_clocks;
  float total;  // Of the sums. Without a use for them, the compiler would drop the products.
};

struct SumTimingArgs {
  SumTiming* result;
};

}  // namespace kiai::backend::cuda::fused
