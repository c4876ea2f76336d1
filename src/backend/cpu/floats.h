// Memory for the kernels.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "base/arena.h"

namespace kiai::backend::cpu {

inline constexpr int kLineFloats = 16;  // In a cache line.

// Uninitialised arrays in one allocation, each of which starts on a cache line. A large allocation
// asks for huge pages: they are quicker to fault in, and a net's weights outrun the TLB.
class FloatArrays {
 public:
  FloatArrays() = default;
  explicit FloatArrays(std::span<const std::size_t> sizes);

  float* operator[](std::size_t index) const { return first_ + starts_[index]; }

 private:
  std::vector<std::size_t> starts_;
  GrowingBlock memory_;
  float* first_ = nullptr;
};

}  // namespace kiai::backend::cpu
