// Small integer and floating-point helpers.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <span>

namespace kiai {

template <std::integral T>
constexpr T ceil_div(T value, T divisor) {
  return (value + divisor - 1) / divisor;
}

template <std::integral T>
constexpr T round_up(T value, T multiple) {
  return ceil_div(value, multiple) * multiple;
}

// Turns logits, of which there is at least one, into probabilities.
inline void softmax(std::span<float> values) {
  const float top = *std::ranges::max_element(values);
  float total = 0;
  for (float& value : values) total += value = std::exp(value - top);
  for (float& value : values) value /= total;
}

// The bits of an IEEE 754 binary16 number.
using Half = std::uint16_t;

// Rounds to nearest even; values beyond the range become infinities.
inline Half to_half(float value) {
  const auto sign = static_cast<Half>(std::signbit(value) ? 0x8000 : 0);
  const float magnitude = std::fabs(value);
  if (std::isnan(value)) return 0x7e00;
  if (magnitude >= 65520.0F) return sign | 0x7c00;
  if (magnitude < 0x1p-14F) return sign | static_cast<Half>(std::lrint(magnitude * 0x1p24F));
  const std::uint32_t rebased = std::bit_cast<std::uint32_t>(magnitude) - (112U << 23);
  return sign | static_cast<Half>((rebased + 0xfff + ((rebased >> 13) & 1)) >> 13);
}

inline float from_half(Half half) {
  const std::uint32_t bits = half & 0x7fffU;
  const std::uint32_t exponent_shift = bits >= 0x7c00 ? 224 : 112;
  const float magnitude = bits < 0x400
                              ? static_cast<float>(bits) * 0x1p-24F
                              : std::bit_cast<float>((bits << 13) + (exponent_shift << 23));
  return (half & 0x8000) != 0 ? -magnitude : magnitude;
}

}  // namespace kiai
