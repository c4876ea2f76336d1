// CUDA's bf16, as far as kiai's kernels use it.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>

// NOLINTBEGIN(readability-identifier-naming): CUDA chose the names.

struct alignas(4) __nv_bfloat162 {
  std::uint16_t x, y;
};

inline __nv_bfloat162 __floats2bfloat162_rn(float low, float high) {
  const auto rounded = [](float value) -> std::uint16_t {
    const auto bits = std::bit_cast<std::uint32_t>(value);
    return std::isnan(value) ? 0x7fff : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
  };
  return {rounded(low), rounded(high)};
}

inline float __uint_as_float(std::uint32_t bits) { return std::bit_cast<float>(bits); }

// NOLINTEND(readability-identifier-naming)
