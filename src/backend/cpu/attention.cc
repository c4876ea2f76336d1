#include "backend/cpu/attention.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace kiai::backend::cpu {
namespace {

constexpr int kQueriesAtOnce = 12;  // Their shares stay in the first-level cache.

}  // namespace

std::size_t rotation_floats(const net::Attention& attention) {
  return go::kMaxArea * attention.frequencies.size();
}

void tabulate_rotations(const net::Attention& attention, float* rotations) {
  const std::vector<float>& frequencies = attention.frequencies;
  for (int y = 0; y < go::kMaxSide; ++y) {
    for (int x = 0; x < go::kMaxSide; ++x) {
      for (std::size_t i = 0; i < frequencies.size(); i += 2) {
        const double angle = double{frequencies[i]} * x + double{frequencies[i + 1]} * y;
        *rotations++ = static_cast<float>(std::cos(angle));
        *rotations++ = static_cast<float>(std::sin(angle));
      }
    }
  }
}

Attender::Attender(const Kernels& kernels, go::BoardSize size, int widest)
    : kernels_(kernels), size_(size) {
  const std::size_t points = kernels.padded(size.area());
  const std::size_t width = kernels.padded(widest);
  memory_ = FloatArrays(std::array{points * width, points * width, kQueriesAtOnce * width,
                                   kQueriesAtOnce * points, kQueriesAtOnce * width});
}

// Copies one query or key, with `step` floats between the elements of the copy.
void Attender::rotate(const net::Attention& attention, const float* rotations, int key_head,
                      go::Point point, const float* from, float* to, int step) const {
  const int width = attention.key_width;
  if (attention.frequencies.empty()) {
    for (int i = 0; i < width; ++i) to[i * step] = from[i];
    return;
  }
  const int place = size_.y_of(point) * go::kMaxSide + size_.x_of(point);
  const float* turn = rotations + (place * attention.key_heads + key_head) * width;
  for (int i = 0; i < width; i += 2) {
    to[i * step] = from[i] * turn[i] - from[i + 1] * turn[i + 1];
    to[(i + 1) * step] = from[i] * turn[i + 1] + from[i + 1] * turn[i];
  }
}

void Attender::pack_keys_and_values(const net::Attention& attention, const float* rotations,
                                    int key_head, Rows input) const {
  const int first_key = attention.first_key() + key_head * attention.key_width;
  const int first_value = attention.first_value() + key_head * attention.value_width;
  for (go::Point point = 0; point < size_.area(); ++point) {
    rotate(attention, rotations, key_head, point, input[point] + first_key,
           memory_[kKeys] + kernels_.panel_index(0, point, attention.key_width), kernels_.panel);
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
             input[first + i] + head * attention.key_width, queries[i], 1);
    }
    for (float& value : std::span(queries[0], queries[count])) value *= sharpness;
    kernels_.multiply({queries, memory_[kKeys], shares, count, attention.key_width});
    for (int i = 0; i < count; ++i) kernels_.softmax(shares[i], size_.area());
    kernels_.multiply({shares, memory_[kValues], mixed, count, size_.area()});
    for (int i = 0; i < count; ++i) {
      std::copy_n(mixed[i], attention.value_width,
                  output[first + i] + head * attention.value_width);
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
