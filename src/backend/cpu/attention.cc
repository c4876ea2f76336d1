#include "backend/cpu/attention.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace kiai::backend::cpu {
namespace {

constexpr int kQueriesAtOnce = 12;  // Their shares stay in the first-level cache.

}  // namespace

Attender::Attender(const Kernels& kernels, go::BoardSize size, int widest)
    : kernels_(kernels), size_(size) {
  const std::size_t points = kernels.padded(size.area());
  const std::size_t width = kernels.padded(widest);
  memory_ = FloatArrays(std::array{points * width, points * width, kQueriesAtOnce * width,
                                   kQueriesAtOnce * points, kQueriesAtOnce * width});
}

// Copies one query or key, times `factor`.
void Attender::rotate(const net::Attention& attention, const float* rotations, int key_head,
                      go::Point point, const float* from, float factor, float* to) const {
  const int width = attention.key_width;
  if (attention.frequencies.empty()) {
    for (int i = 0; i < width; ++i) to[i] = from[i] * factor;
    return;
  }
  const int place = size_.y_of(point) * go::kMaxSide + size_.x_of(point);
  kernels_.rotate(from, rotations + (place * attention.key_heads + key_head) * width, factor, to,
                  width);
}

void Attender::pack_keys_and_values(const net::Attention& attention, const float* rotations,
                                    int key_head, Rows input) const {
  const int first_key = attention.first_key() + key_head * attention.key_width;
  const int first_value = attention.first_value() + key_head * attention.value_width;
  float* key = memory_[kQueries];  // No query is there yet.
  for (go::Point point = 0; point < size_.area(); ++point) {
    rotate(attention, rotations, key_head, point, input[point] + first_key, 1, key);
    float* column = memory_[kKeys] + kernels_.panel_index(0, point, attention.key_width);
    for (int i = 0; i < attention.key_width; ++i) column[i * kernels_.panel] = key[i];
    for (int i = 0; i < attention.value_width; i += kernels_.panel) {
      std::copy_n(input[point] + first_value + i,
                  std::min(kernels_.panel, attention.value_width - i),
                  memory_[kValues] + kernels_.panel_index(point, i, size_.area()));
    }
  }
}

void Attender::attend(const net::Attention& attention, const float* rotations, int head, Rows input,
                      Rows output) const {
  const Rows queries{memory_[kQueries], attention.key_width};
  const Rows shares{memory_[kShares], kernels_.padded(size_.area())};
  const Rows mixed{memory_[kMixed], kernels_.padded(attention.value_width)};
  const float sharpness = 1 / std::sqrt(static_cast<float>(attention.key_width));
  for (int first = 0; first < size_.area(); first += kQueriesAtOnce) {
    const int count = std::min(kQueriesAtOnce, size_.area() - first);
    for (int i = 0; i < count; ++i) {
      rotate(attention, rotations, attention.key_head_of(head), static_cast<go::Point>(first + i),
             input[first + i] + head * attention.key_width, sharpness, queries[i]);
    }
    kernels_.multiply({queries, memory_[kKeys], shares, count, attention.key_width});
    std::array<float, kQueriesAtOnce> totals{};
    for (int i = 0; i < count; ++i) totals[i] = kernels_.exponentiate(shares[i], size_.area());
    kernels_.multiply({shares, memory_[kValues], mixed, count, size_.area()});
    for (int i = 0; i < count; ++i) {
      std::transform(mixed[i], mixed[i] + attention.value_width,
                     output[first + i] + head * attention.value_width,
                     [share = 1 / totals[i]](float value) { return value * share; });
    }
  }
}

void Attender::run(const net::Attention& attention, const float* rotations, Rows input,
                   Rows output) const {
  for (int head = 0; head < attention.heads; ++head) {
    if (head % (attention.heads / attention.key_heads) == 0) {
      pack_keys_and_values(attention, rotations, attention.key_head_of(head), input);
    }
    attend(attention, rotations, head, input, output);
  }
}

}  // namespace kiai::backend::cpu
