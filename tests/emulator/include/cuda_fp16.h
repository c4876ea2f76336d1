// The parts of CUDA C++ that kiai's kernels use, for the emulator.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

#include "base/numeric.h"
#include "emulator/block.h"

// NOLINTBEGIN(readability-identifier-naming): CUDA chose the names.

#define __device__
#define __global__
#define __grid_constant__
#define __launch_bounds__(...)
#define __shared__ static

#define threadIdx (kiai::emulator::place().thread)
#define blockIdx (kiai::emulator::place().block)
#define blockDim (kiai::emulator::place().block_size)
#define gridDim (kiai::emulator::place().grid_size)

// The C library declares these names for itself.
#define __cosf std::cos
#define __expf std::exp
#define __sinf std::sin

using std::max;
using std::min;

struct alignas(8) float2 {
  float x, y;
};
struct alignas(8) uint2 {
  std::uint32_t x, y;
};
struct float3 {
  float x, y, z;
};
struct alignas(16) float4 {
  float x, y, z, w;
};
struct alignas(16) uint4 {
  std::uint32_t x, y, z, w;
};

struct __half {
  __half(float value) : bits(kiai::to_half(value)) {}
  operator float() const { return kiai::from_half(bits); }

  kiai::Half bits;
};
struct alignas(4) __half2 {
  __half x, y;
};

inline __half __float2half(float value) { return value; }
inline kiai::Half __half_as_ushort(__half value) { return value.bits; }
inline __half2 __floats2half2_rn(float low, float high) { return {low, high}; }
inline __half2 __float2half2_rn(float value) { return {value, value}; }
inline float2 __half22float2(__half2 pair) { return {pair.x, pair.y}; }
inline __half2 __hmax2_nan(__half2 pair, __half2 floor) {
  return {pair.x < floor.x ? floor.x : pair.x, pair.y < floor.y ? floor.y : pair.y};
}
inline __half2 __hmin2(__half2 pair, __half2 limit) {
  return {std::fmin(float{pair.x}, float{limit.x}), std::fmin(float{pair.y}, float{limit.y})};
}
inline __half2 __hfma2(__half2 a, __half2 b, __half2 c) {
  return {a.x * b.x + c.x, a.y * b.y + c.y};
}
inline __half2 __hfma2_relu(__half2 a, __half2 b, __half2 c) {
  return __hmax2_nan(__hfma2(a, b, c), {0.0F, 0.0F});
}

inline std::uint32_t __vmaxu2(std::uint32_t a, std::uint32_t b) {
  return max(a >> 16, b >> 16) << 16 | max(a & 0xffff, b & 0xffff);
}
inline std::uint32_t __float_as_uint(float value) { return std::bit_cast<std::uint32_t>(value); }
inline std::uint32_t __byte_perm(std::uint32_t low, std::uint64_t high, unsigned choices) {
  std::uint32_t result = 0;
  for (int i = 0; i < 4; ++i) {
    result |= ((high << 32 | low) >> 8 * (choices >> 4 * i & 7) & 0xff) << 8 * i;
  }
  return result;
}

inline float __fdividef(float top, float bottom) { return top / bottom; }
inline float rsqrtf(float value) { return 1 / std::sqrt(value); }

template <class T>
T __ldg(const T* from) {
  return *from;
}

inline void __syncthreads() { kiai::emulator::sync_threads(0, 0); }
inline void __syncwarp() { kiai::emulator::exchange({}); }

template <class T>
T __shfl_sync(unsigned /*lanes*/, T value, unsigned lane) {
  return std::bit_cast<T>(kiai::emulator::exchange({std::bit_cast<std::uint32_t>(value)})[lane][0]);
}

template <class T>
T __shfl_xor_sync(unsigned lanes, T value, unsigned other) {
  return __shfl_sync(lanes, value, threadIdx.x % 32 ^ other);
}

inline bool __any_sync(unsigned /*lanes*/, bool is_true) {
  return std::ranges::any_of(kiai::emulator::exchange({is_true ? 1U : 0U}),
                             [](const auto& words) { return words[0] != 0; });
}

// NOLINTEND(readability-identifier-naming)
