#include "backend/cpu/int8_conv.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "base/os/system.h"

namespace kiai::backend::cpu {
namespace {

constexpr float kLargestInt8 = 127;
constexpr int kLineBytes = 4 * kLineFloats;

}  // namespace

std::vector<const Int8Kernels*> usable_int8_kernels() {
  std::vector<const Int8Kernels*> usable;
#if defined(__x86_64__)
  if (__builtin_cpu_supports("amx-int8") && enable_amx()) usable.push_back(&kAmxKernels);
  if (__builtin_cpu_supports("avx512vnni")) usable.push_back(&kAvx512VnniKernels);
  if (__builtin_cpu_supports("avxvnni")) usable.push_back(&kAvxVnniKernels);
#elif defined(__aarch64__)
  if (has_neon_dot_product()) usable.push_back(&kNeonDotKernels);
#endif
  return usable;
}

// Each input's range is folded into its weights, and each output then gets a scale of its own.
Int8Weights::Int8Weights(const net::Conv& conv, std::span<const float> ranges, int zero_point)
    : input_factors_(round_up<std::size_t>(ranges.size(), kInt8Step)),
      output_scales_(round_up<std::size_t>(conv.bias.size(), kInt8Step)),
      offsets_(columns()) {
  const int inputs = static_cast<int>(ranges.size());
  const std::size_t count = std::size_t{9} * depth() * columns();
  bytes_ = FloatArrays(std::array{count / sizeof(float)});
  auto* packed = static_cast<std::int8_t*>(std::memset(bytes_[0], 0, count));
  std::ranges::transform(ranges, input_factors_.begin(),
                         [](float range) { return kLargestInt8 / range; });

  for (int out = 0; out < std::ssize(conv.bias); ++out) {
    const auto folded = [&](int i) {
      return conv.weights[9 * inputs * out + i] / input_factors_[i % inputs];
    };
    float largest = std::numeric_limits<float>::min() * kLargestInt8;
    for (int i = 0; i < 9 * inputs; ++i) largest = std::max(largest, std::fabs(folded(i)));
    output_scales_[out] = largest / kLargestInt8;

    std::int8_t* panel = packed + out / kInt8Panel * 9 * depth() * kInt8Panel;
    for (int i = 0; i < 9 * inputs; ++i) {
      const auto weight = static_cast<std::int8_t>(std::lrint(folded(i) / output_scales_[out]));
      const int k = i / inputs * depth() + i % inputs;
      panel[(k / kInt8Quad * kInt8Panel + out % kInt8Panel) * kInt8Quad + k % kInt8Quad] = weight;
      offsets_[out] -= zero_point * weight;
    }
  }
}

Int8Conv::Int8Conv(const Kernels& kernels, const Int8Kernels& int8, go::BoardSize size, int widest)
    : kernels_(kernels),
      int8_(int8),
      size_(size),
      pitch_(size.width + 1),
      rows_(round_up(pitch_ * size.height - 1, kInt8Step)),
      // An odd number of cache lines, so that a tile's rows fall into different cache sets.
      strip_stride_((ceil_div(widest, kLineBytes) | 1) * kLineBytes) {
  const std::size_t strip_bytes = static_cast<std::size_t>(rows_ + 2 * pitch_ + 2) * strip_stride_;
  memory_ = FloatArrays(
      std::array{strip_bytes / sizeof(float), static_cast<std::size_t>(rows_) * widest});
  std::memset(memory_[kStrip], int8.zero_point, strip_bytes);
}

void Int8Conv::run(const Int8Weights& weights, Rows input, Rows output, Finish finish) const {
  auto* strip = reinterpret_cast<std::int8_t*>(memory_[kStrip]);
  for (int y = 0; y < size_.height; ++y) {
    kernels_.quantize(input.from(y * size_.width), size_.width, weights.input_factors_.data(),
                      int8_.zero_point, strip + ((y + 1) * pitch_ + 1) * strip_stride_,
                      strip_stride_);
  }
  int8_.multiply({strip, strip_stride_, pitch_,
                  reinterpret_cast<const std::int8_t*>(weights.bytes_[0]), weights.offsets_.data(),
                  reinterpret_cast<std::int32_t*>(memory_[kSums]), rows_, weights.depth(),
                  weights.columns()});

  const Rows sums{memory_[kSums], weights.columns()};
  const Rows skip = finish.skip;
  finish.scale = weights.output_scales_.data();
  finish.reads_integers = true;
  for (int y = 0; y < size_.height; ++y) {
    finish.skip = skip.from(y * size_.width);
    kernels_.finish(sums.from(y * pitch_), output.from(y * size_.width), size_.width, finish);
  }
}

}  // namespace kiai::backend::cpu
