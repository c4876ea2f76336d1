#include "backend/cpu/floats.h"

#include <memory>

#include "base/numeric.h"
#include "base/os/pages.h"

namespace kiai::backend::cpu {

FloatArrays::FloatArrays(std::span<const std::size_t> sizes) {
  std::size_t floats = 0;
  for (const std::size_t size : sizes) {
    starts_.push_back(floats);
    floats += round_up<std::size_t>(size, kLineFloats);
  }
  const std::size_t bytes = floats * sizeof(float);
  if (bytes < kHugePage / 8) {
    memory_ = GrowingBlock(bytes);
    first_ = static_cast<float*>(memory_.data());
    return;
  }
  // Aligned here, with a spare page: glibc's heap seldom reuses a block of this alignment, so that
  // a run would grow with every net it loads.
  std::size_t space = round_up(bytes, kHugePage) + kHugePage;
  memory_ = GrowingBlock(space);
  void* start = memory_.data();
  first_ = static_cast<float*>(std::align(kHugePage, bytes, start, space));
}

}  // namespace kiai::backend::cpu
