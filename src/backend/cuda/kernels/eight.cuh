// Eight channels of one cell, in registers.
#pragma once

#include "backend/cuda/kernels/activation.cuh"
#include "backend/cuda/kernels/lanes.cuh"
#include "backend/cuda/kernels/strip.h"

namespace kiai::backend::cuda::fused {

struct Eight {
  float values[kUnitChannels];

  __device__ static Eight load(const Unit* from) {
    const uint4 bits = *reinterpret_cast<const uint4*>(from);
    const float2 a = ptx::unpack_halves(bits.x);
    const float2 b = ptx::unpack_halves(bits.y);
    const float2 c = ptx::unpack_halves(bits.z);
    const float2 d = ptx::unpack_halves(bits.w);
    return {{a.x, a.y, b.x, b.y, c.x, c.y, d.x, d.y}};
  }

  __device__ static Eight load(const float* from) {
    const float4 low = reinterpret_cast<const float4*>(from)[0];
    const float4 high = reinterpret_cast<const float4*>(from)[1];
    return {{low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w}};
  }

  // Only the bits of `keep` survive in each word.
  __device__ void store(Unit* to, std::uint32_t keep = ~0U) const {
    const auto pair = [&](int i) { return keep & ptx::pack_halves(values[i], values[i + 1]); };
    *reinterpret_cast<uint4*>(to) = {pair(0), pair(2), pair(4), pair(6)};
  }

  // Rounds to whole numbers within +-127, and fills half a unit.
  __device__ void store_int8(uint2* to, std::uint32_t keep) const {
    // A float this large has no fraction, so its low byte is the rounded value. The conversion
    // instruction is four times as slow.
    constexpr float kRounder = 3 << 22;
    const auto byte = [&](int i) {
      return __float_as_uint(fminf(fmaxf(values[i] + kRounder, kRounder - 127), kRounder + 127));
    };
    const auto word = [&](int i) {
      return __byte_perm(__byte_perm(byte(i), byte(i + 1), 0x40),
                         __byte_perm(byte(i + 2), byte(i + 3), 0x40), 0x5410);
    };
    *to = {keep & word(0), keep & word(4)};
  }

  __device__ void add(const Eight& other) {
#pragma unroll
    for (int i = 0; i < kUnitChannels; ++i) values[i] += other.values[i];
  }

  __device__ void multiply(const Eight& other) {
#pragma unroll
    for (int i = 0; i < kUnitChannels; ++i) values[i] *= other.values[i];
  }

  __device__ void multiply(float factor) {
#pragma unroll
    for (float& value : values) value *= factor;
  }

  __device__ void raise_to(const Eight& other) {
#pragma unroll
    for (int i = 0; i < kUnitChannels; ++i) values[i] = fmaxf(values[i], other.values[i]);
  }

  __device__ void scale(const float* factors, const float* bias) {
    multiply(load(factors));
    add(load(bias));
  }

  // RoPE at the point (x, y). See net::Attention.
  __device__ void rotate(const Eight& frequencies, float x, float y) {
#pragma unroll
    for (int i = 0; i < kUnitChannels; i += 2) {
      const float angle = frequencies.values[i] * x + frequencies.values[i + 1] * y;
      const float u = values[i];
      const float v = values[i + 1];
      values[i] = u * __cosf(angle) - v * __sinf(angle);
      values[i + 1] = u * __sinf(angle) + v * __cosf(angle);
    }
  }

  __device__ float dot(const Eight& other) const {
    float sum = 0;
#pragma unroll
    for (int i = 0; i < kUnitChannels; ++i) sum += values[i] * other.values[i];
    return sum;
  }
};

// Lets `visit` read and change the unit among a lane's sums that starts at `first`. See column_of.
template <class Visit>
__device__ void visit_unit(float* first, Visit visit) {
  Eight unit;
#pragma unroll
  for (int i = 0; i < kUnitChannels; ++i) unit.values[i] = first[4 * (i / 2) + i % 2];
  visit(unit);
#pragma unroll
  for (int i = 0; i < kUnitChannels; ++i) first[4 * (i / 2) + i % 2] = unit.values[i];
}

}  // namespace kiai::backend::cuda::fused
