// Hopper's instructions that only the tower kernel uses. The tests' emulator replaces this file.
#pragma once

#include "backend/cuda/kernels/hopper_ptx.cuh"

namespace kiai::backend::cuda::ptx {

// Counts towards sync_threads, but does not wait.
__device__ inline void arrive_at_barrier(int barrier_number, int threads) {
  asm volatile("bar.arrive %0, %1;" ::"r"(barrier_number), "r"(threads) : "memory");
}

// The reverse of load_matrices.
__device__ inline void store_matrices(std::uint32_t address, const std::uint32_t (&fragment)[4]) {
  asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(address),
               "r"(fragment[0]), "r"(fragment[1]), "r"(fragment[2]), "r"(fragment[3])
               : "memory");
}

// clang-format off
// As wgmma in INT8, but with `a` from 0 to 255.
#define KIAI_UNSIGNED_WGMMA(columns, count, descriptors)                                        \
  __device__ inline void wgmma_unsigned(int (&sums)[count], std::uint64_t a, std::uint64_t b) { \
    asm volatile("wgmma.mma_async.sync.aligned.m64n" #columns "k32.s32.u8.s8 {"                 \
                 KIAI_NAMES_##count "}, " descriptors ", 1;"                                    \
                 : KIAI_SUMS_##count("+r", 0)                                                   \
                 : "l"(a), "l"(b));                                                             \
  }
KIAI_UNSIGNED_WGMMA(64, 32, "%32, %33")
KIAI_UNSIGNED_WGMMA(96, 48, "%48, %49")
KIAI_UNSIGNED_WGMMA(128, 64, "%64, %65")
// clang-format on

}  // namespace kiai::backend::cuda::ptx
