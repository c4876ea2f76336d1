// Stands in for the file of this name in src/.
#pragma once

#include "backend/cuda/kernels/hopper_ptx.cuh"

namespace kiai::backend::cuda::ptx {

using emulator::arrive_at_barrier;
using emulator::store_matrices;

template <int N>
void wgmma_unsigned(int (&sums)[N], std::uint64_t a, std::uint64_t b) {
  emulator::start_unsigned_wgmma(sums, a, b);
}

}  // namespace kiai::backend::cuda::ptx
