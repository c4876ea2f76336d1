// Helpers on top of the bare instructions.
#pragma once

#include <cuda_fp16.h>

#include <cstdint>

#include "backend/cuda/kernels/warp_ptx.cuh"

namespace kiai::backend::cuda::ptx {

inline constexpr unsigned kAllLanes = 0xffffffff;

__device__ inline std::uint32_t pack_halves(float low, float high) {
  const __half2 pair = __floats2half2_rn(low, high);
  return *reinterpret_cast<const std::uint32_t*>(&pair);
}

__device__ inline float2 unpack_halves(std::uint32_t pair) {
  return __half22float2(*reinterpret_cast<const __half2*>(&pair));
}

// The low eight bits of `bits` as eight halves, each 0 or the half with the bits `one`.
__device__ inline uint4 expand_bits(std::uint32_t bits, std::uint32_t one = 0x3c00) {
  const auto pair = [&](int first) {
    return ((bits >> first) & 1) * one + ((bits >> (first + 1)) & 1) * (one << 16);
  };
  return {pair(0), pair(2), pair(4), pair(6)};
}

// Over each run of `Lanes`; all of them get the result.
template <int Lanes>
__device__ float sum_of_lanes(float value) {
#pragma unroll
  for (int other = 1; other < Lanes; other *= 2) value += __shfl_xor_sync(kAllLanes, value, other);
  return value;
}

template <int Lanes>
__device__ float max_of_lanes(float value) {
#pragma unroll
  for (int other = 1; other < Lanes; other *= 2) {
    value = fmaxf(value, __shfl_xor_sync(kAllLanes, value, other));
  }
  return value;
}

// Waits for all but the newest `pending` groups, 0 to Most. The instruction takes only a constant.
template <int Most, int Least = 0>
__device__ void wait_for_copies_but(int pending) {
  if (Least == Most || pending == Least) return wait_for_copies<Least>();
  if constexpr (Least < Most) wait_for_copies_but<Most, Least + 1>(pending);
}

// Sixteen columns of one product's sums, as the left operand of the next.
__device__ inline void pack_operand(std::uint32_t (&operand)[4], const float* sums) {
#pragma unroll
  for (int i = 0; i < 4; ++i) operand[i] = pack_halves(sums[2 * i], sums[2 * i + 1]);
}

// An unswizzled operand of wgmma, made of blocks of 8 rows of 16 bytes. Strides and offsets count
// units of 16 bytes. The halves stay apart because a sum in 64 bits delays each product.
struct Matrix {
  // The strides lead from one block to the next deeper one, and to the next 8 rows.
  __device__ static Matrix at(std::uint32_t address, int depth_stride, int row_stride = 8) {
    return {(address >> 4) + (depth_stride << 16), static_cast<std::uint32_t>(row_stride)};
  }

  __device__ Matrix operator+(int units) const { return {low + units, high}; }
  __device__ std::uint64_t descriptor() const { return std::uint64_t{high} << 32 | low; }

  std::uint32_t low;
  std::uint32_t high;
};

}  // namespace kiai::backend::cuda::ptx
