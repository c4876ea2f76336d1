#include "base/arena.h"

#include <bit>
#include <cstring>
#include <new>

#include "base/os/pages.h"

namespace kiai {
namespace {

constexpr std::size_t kCacheLine = 64;

}  // namespace

GrowingBlock::GrowingBlock(std::size_t bytes)
    : data_(bytes < kHugePage ? ::operator new(bytes, std::align_val_t{kCacheLine})
                              : map_pages(bytes)),
      bytes_(bytes) {}

GrowingBlock& GrowingBlock::operator=(GrowingBlock&& other) noexcept {
  std::swap(data_, other.data_);
  std::swap(bytes_, other.bytes_);
  return *this;
}

GrowingBlock::~GrowingBlock() {
  if (bytes_ < kHugePage) {
    ::operator delete(data_, std::align_val_t{kCacheLine});
  } else {
    unmap_pages(data_, bytes_);
  }
}

void GrowingBlock::grow(std::size_t least_bytes) {
  const std::size_t bytes = std::bit_ceil(std::max(least_bytes, kCacheLine));
  if (bytes_ >= kHugePage) {
    data_ = grow_pages(data_, bytes_, bytes);
    bytes_ = bytes;
    return;
  }
  GrowingBlock larger(bytes);
  if (bytes_ > 0) std::memcpy(larger.data_, data_, bytes_);
  *this = std::move(larger);
}

}  // namespace kiai
