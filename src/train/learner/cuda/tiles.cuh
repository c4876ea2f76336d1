// Tiles of cells in shared memory, and where a convolution's taps read them. Taps count row by row.
#pragma once

#include "backend/cuda/kernels/stage_ring.cuh"
#include "train/learner/cuda/conv_args.h"
#include "train/learner/cuda/packs.cuh"

namespace kiai::train::step {

using fused::StageRing;

__device__ inline void arrive_as_warp(std::uint32_t barrier) {
  __syncwarp();
  if (threadIdx.x % 32 == 0) ptx::arrive(barrier);
}

// A bit for each of the nine taps that stays on the cell's canvas.
__device__ inline unsigned taps_on_canvas(const Canvas& canvas, int cell) {
  const unsigned line = static_cast<unsigned>(cell) / canvas.width;
  const int x = cell - line * canvas.width;
  const int y = line % canvas.height;
  const unsigned row = (x > 0) | 2 | (x + 1 < canvas.width) << 2;
  return (y > 0 ? row : 0) | row << 3 | (y + 1 < canvas.height ? row << 6 : 0);
}

// The address itself, or one in `zeros` with the same banks, so that no two lanes conflict.
__device__ inline std::uint32_t address_or_zeros(bool is_wanted, std::uint32_t address,
                                                 std::uint32_t zeros) {
  return is_wanted ? address : zeros + (address - zeros) % ConvShape::kBankBytes;
}

// By the whole block, before a barrier.
__device__ inline void clear_shared(int start, int bytes) {
  auto* words = reinterpret_cast<std::uint32_t*>(ptx::shared_memory() + start);
  for (int i = threadIdx.x; i < bytes / 4; i += blockDim.x) words[i] = 0;
}

}  // namespace kiai::train::step
