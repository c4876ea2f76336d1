#include "backend/cpu/floats.h"

#include <new>

#include "base/numeric.h"
#include "base/pages.h"

namespace kiai::cpu {
namespace {

constexpr std::align_val_t kLineAlignment{kLineFloats * sizeof(float)};

}  // namespace

FloatArrays::FloatArrays(std::span<const std::size_t> sizes) {
  std::size_t floats = 0;
  for (const std::size_t size : sizes) {
    starts_.push_back(floats);
    floats += round_up<std::size_t>(size, kLineFloats);
  }
  const std::size_t bytes = floats * sizeof(float);
  if (bytes < kHugePage / 8) {
    memory_.reset(::operator new(bytes, kLineAlignment));
    first_ = static_cast<float*>(memory_.get());
    return;
  }
  // Not from the heap: glibc seldom reuses a block of this alignment, so that a run would grow with
  // every net it loads. The spare page is for aligning, and is never touched.
  std::size_t mapped_bytes = round_up(bytes, kHugePage) + kHugePage;
  void* pages = map_pages(mapped_bytes);
  memory_ = {pages, Release{mapped_bytes}};
  first_ = static_cast<float*>(std::align(kHugePage, bytes, pages, mapped_bytes));
}

void FloatArrays::Release::operator()(void* memory) const {
  if (mapped_bytes == 0) {
    ::operator delete(memory, kLineAlignment);
  } else {
    unmap_pages(memory, mapped_bytes);
  }
}

}  // namespace kiai::cpu
