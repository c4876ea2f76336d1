// A pack of eight channels in memory, and the same in registers.
#pragma once

#include <cuda_bf16.h>

#include "backend/cuda/kernels/eight.cuh"
#include "train/learner/cuda/step_args.h"

namespace kiai::train::step {

namespace fused = backend::cuda::fused;
namespace ptx = backend::cuda::ptx;
using fused::Eight;

static_assert(kPackChannels == fused::kUnitChannels, "An Eight holds one Pack.");

inline constexpr std::uint32_t kHighHalf = 0xffff0000;
inline constexpr unsigned kAllChannels = 0xff;

__device__ inline Eight unpacked(const uint4& bits) {
  const auto low = [](std::uint32_t pair) { return __uint_as_float(pair << 16); };
  const auto high = [](std::uint32_t pair) { return __uint_as_float(pair & kHighHalf); };
  return {{low(bits.x), high(bits.x), low(bits.y), high(bits.y), low(bits.z), high(bits.z),
           low(bits.w), high(bits.w)}};
}

__device__ inline Eight load(const Pack* from) {
  return unpacked(__ldg(reinterpret_cast<const uint4*>(from)));
}

__device__ inline std::uint32_t packed_pair(float low, float high) {
  const __nv_bfloat162 both = __floats2bfloat162_rn(low, high);
  return *reinterpret_cast<const std::uint32_t*>(&both);
}

__device__ inline uint4 packed(const Eight& eight) {
  const auto pair = [&](int i) { return packed_pair(eight.values[i], eight.values[i + 1]); };
  return {pair(0), pair(2), pair(4), pair(6)};
}

__device__ inline void store(const uint4& bits, Pack* to) { *reinterpret_cast<uint4*>(to) = bits; }
__device__ inline void store(const Eight& eight, Pack* to) { store(packed(eight), to); }

template <class Function>
__device__ Eight each_channel(Function function) {
  Eight result;
#pragma unroll
  for (int i = 0; i < kPackChannels; ++i) result.values[i] = function(i);
  return result;
}

// Zero where `channels` has no bit.
__device__ inline Eight only(const Eight& eight, unsigned channels) {
  return each_channel([&](int i) { return channels >> i & 1 ? eight.values[i] : 0; });
}

// Those of `on_board` that a layer's activation lets through.
__device__ inline unsigned passing_channels(const Eight& x, bool has_relu, unsigned on_board) {
  unsigned stopped = 0;
#pragma unroll
  for (int i = 0; i < kPackChannels; ++i) stopped |= (x.values[i] <= 0) << i;
  return has_relu ? on_board & ~stopped : on_board;
}

// Batch norm's backward pass, for one pack of channels. See Term.
struct NormGradient {
  // `terms` points at the pack's kScale.
  __device__ static NormGradient load(const float* terms, int channels) {
    return {Eight::load(terms + kScale * channels), Eight::load(terms + kSlope * channels),
            Eight::load(terms + kOffset * channels)};
  }

  __device__ Eight of_input(const Eight& x, const Eight& gradient) const {
    return each_channel([&](int i) {
      return scale.values[i] * gradient.values[i] +
             (slope.values[i] * x.values[i] + offset.values[i]);
    });
  }

  Eight scale;
  Eight slope;
  Eight offset;
};

}  // namespace kiai::train::step
