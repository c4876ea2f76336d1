// One warp's products with mma.sync. Sums are laid out as in conv_sums.cuh.
#pragma once

#include "backend/cuda/kernels/lanes.cuh"
#include "backend/cuda/kernels/strip.h"

namespace kiai::backend::cuda::fused {

// Each slice adds a rounding to a sum in fp16, so such a sum stays short. `slices` is a multiple of
// the result.
__device__ constexpr int slices_at_once(SumPrecision precision, int slices) {
  if (precision == SumPrecision::kFp32) return 1;
  return slices % 2 == 0 ? 2 : slices % 3 == 0 ? 3 : slices;
}

// sums += rows * weights, over a few slices of 16 channels. weights_at(slice, column) is where this
// lane points ldmatrix for 16 columns. With kFp16 the slices are summed in fp16 first.
template <SumPrecision Precision, class Sum, int Fragments, int N, int Slices, class WeightsAt>
__device__ void multiply_slices(Sum (&sums)[Fragments][N],
                                const std::uint32_t (&rows)[Slices][Fragments][4],
                                WeightsAt weights_at) {
  if constexpr (Precision == SumPrecision::kFp32) {
#pragma unroll
    for (int slice = 0; slice < Slices; ++slice) {
#pragma unroll
      for (int column = 0; column < 2 * N; column += 16) {
        std::uint32_t b[4];
        ptx::load_matrices(b, weights_at(slice, column));
#pragma unroll
        for (int m = 0; m < Fragments; ++m) {
          ptx::mma(&sums[m][column / 2], rows[slice][m], b[0], b[1]);
          ptx::mma(&sums[m][column / 2 + 4], rows[slice][m], b[2], b[3]);
        }
      }
    }
  } else {
#pragma unroll
    for (int column = 0; column < 2 * N; column += 16) {
      std::uint32_t pairs[Fragments][4] = {};
#pragma unroll
      for (int slice = 0; slice < Slices; ++slice) {
        std::uint32_t b[4];
        ptx::load_matrices(b, weights_at(slice, column));
#pragma unroll
        for (int m = 0; m < Fragments; ++m) {
          ptx::mma(&pairs[m][0], rows[slice][m], b[0], b[1]);
          ptx::mma(&pairs[m][2], rows[slice][m], b[2], b[3]);
        }
      }
#pragma unroll
      for (int i = 0; i < 4 * Fragments; ++i) {
        const float2 pair = ptx::unpack_halves(pairs[i / 4][i % 4]);
        sums[i / 4][column / 2 + i % 4 * 2] += pair.x;
        sums[i / 4][column / 2 + i % 4 * 2 + 1] += pair.y;
      }
    }
  }
}

}  // namespace kiai::backend::cuda::fused
