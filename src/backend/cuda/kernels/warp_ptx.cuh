// Warp-level instructions that every supported card has (Turing and later).
#pragma once

#include <cuda_fp16.h>

#include <cstdint>

namespace kiai::cuda::ptx {

inline constexpr unsigned kAllLanes = 0xffffffff;

__device__ inline std::uint32_t shared_address(const void* pointer) {
  return static_cast<std::uint32_t>(__cvta_generic_to_shared(pointer));
}

// Four 8x8 matrices; lane i gives the address of row i % 8 of matrix i / 8.
__device__ inline void load_matrices(std::uint32_t (&fragment)[4], std::uint32_t row_address) {
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(fragment[0]), "=r"(fragment[1]), "=r"(fragment[2]), "=r"(fragment[3])
               : "r"(row_address)
               : "memory");
}

// sums (16x8) += a (16x16) * b (16x8).
__device__ inline void mma(float (&sums)[4], const std::uint32_t (&a)[4], std::uint32_t b_low,
                           std::uint32_t b_high) {
#if __CUDA_ARCH__ >= 800
  asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, "
      "{%8, %9}, {%0, %1, %2, %3};"
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b_low), "r"(b_high));
#else
  // Turing multiplies half the depth at a time.
#pragma unroll
  for (int half = 0; half < 2; ++half) {
    asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5}, {%6}, "
        "{%0, %1, %2, %3};"
        : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
        : "r"(a[2 * half]), "r"(a[2 * half + 1]), "r"(half == 0 ? b_low : b_high));
  }
#endif
}

__device__ inline std::uint32_t pack_halves(float low, float high) {
  const __half2 pair = __floats2half2_rn(low, high);
  return *reinterpret_cast<const std::uint32_t*>(&pair);
}

__device__ inline float2 unpack_halves(std::uint32_t pair) {
  return __half22float2(*reinterpret_cast<const __half2*>(&pair));
}

// The low eight bits of `bits` as eight halves, each 0 or 1.
__device__ inline uint4 expand_bits(std::uint32_t bits) {
  constexpr std::uint32_t kOne = 0x3c00;
  const auto pair = [&](int first) {
    return ((bits >> first) & 1) * kOne + ((bits >> (first + 1)) & 1) * (kOne << 16);
  };
  return {pair(0), pair(2), pair(4), pair(6)};
}

}  // namespace kiai::cuda::ptx
