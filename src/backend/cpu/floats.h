// Memory for the kernels.
#pragma once

#include <cstddef>
#include <memory>
#include <new>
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

  float* operator[](std::size_t index) const { return memory_.get() + starts_[index]; }

 private:
  struct Release {
    std::align_val_t alignment;
    void operator()(float* memory) const { ::operator delete(memory, alignment); }
  };

  std::vector<std::size_t> starts_;
  std::unique_ptr<float, Release> memory_{nullptr, Release{}};
};

}  // namespace kiai::cpu
