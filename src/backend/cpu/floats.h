// Memory for the kernels.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

namespace kiai::cpu {

inline constexpr int kLineFloats = 16;  // In a cache line.

// Uninitialised arrays in one allocation, each of which starts on a cache line. A large allocation
// asks for huge pages: they are quicker to fault in, and a net's weights outrun the TLB.
class FloatArrays {
 public:
  FloatArrays() = default;
  explicit FloatArrays(std::span<const std::size_t> sizes);

  float* operator[](std::size_t index) const { return first_ + starts_[index]; }

 private:
  struct Release {
    std::size_t mapped_bytes;  // 0 for memory from the heap.
    void operator()(void* memory) const;
  };

  std::vector<std::size_t> starts_;
  std::unique_ptr<void, Release> memory_{nullptr, Release{}};
  float* first_ = nullptr;
};

}  // namespace kiai::cpu
