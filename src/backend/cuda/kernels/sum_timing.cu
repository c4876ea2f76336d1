// Counts a multiprocessor's own clocks, so neither the card's clock rate nor the host matters.
#include "backend/cuda/kernels/sum_timing_args.h"
#include "backend/cuda/kernels/warp_products.cuh"

namespace kiai::backend::cuda::fused {
namespace {

// The best of a few rounds: the first fetches the code, and other work may interrupt any.
template <SumPrecision Precision>
__device__ std::uint32_t least_clocks(float (&sums)[2][16]) {
  constexpr int kRounds = 3;
  constexpr int kSteps = 4;
  const std::uint32_t weights =
      ptx::shared_address(ptx::shared_memory()) + threadIdx.x % 32 * sizeof(Unit);
  std::uint32_t rows[2][2][4];
#pragma unroll
  for (int i = 0; i < 4; ++i) ptx::load_matrices(rows[i / 2][i % 2], weights);

  std::uint32_t least = ~0U;
#pragma unroll 1
  for (int round = 0; round < kRounds; ++round) {
    __syncthreads();
    const std::uint32_t start = ptx::clocks();
#pragma unroll 1
    for (int step = 0; step < kSteps; ++step) {
      multiply_slices<Precision>(sums, rows, [&](int slice, int column) {
        return weights + (64 * slice + 2 * column) * sizeof(Unit);
      });
    }
    __syncthreads();
    least = min(least, ptx::clocks() - start);
  }
  return least;
}

}  // namespace

extern "C" __global__ void __launch_bounds__(kSumTimingThreads)
    time_sums(const __grid_constant__ SumTimingArgs args) {
  reinterpret_cast<Unit*>(ptx::shared_memory())[threadIdx.x] = {};
  __syncthreads();
  float sums[2][16] = {};
  SumTiming timing{least_clocks<SumPrecision::kFp32>(sums), least_clocks<SumPrecision::kFp16>(sums),
                   0};
#pragma unroll
  for (int i = 0; i < 32; ++i) timing.total += sums[i / 16][i % 16];
  if (threadIdx.x == 0) *args.result = timing;
}

}  // namespace kiai::backend::cuda::fused
