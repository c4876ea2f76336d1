#include "base/arena.h"

#include <sys/mman.h>

#include <bit>
#include <cstring>
#include <new>

namespace kiai {
namespace {

constexpr std::size_t kCacheLine = 64;
constexpr std::size_t kHugePage = std::size_t{2} << 20;

void* checked_mapping(void* memory) {
  if (memory == MAP_FAILED) throw std::bad_alloc();
  return memory;
}

}  // namespace

GrowingBlock::GrowingBlock(std::size_t bytes) : bytes_(bytes) {
  if (bytes < kHugePage) {
    data_ = ::operator new(bytes, std::align_val_t{kCacheLine});
    return;
  }
  data_ = checked_mapping(
      ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
#ifdef MADV_HUGEPAGE
  ::madvise(data_, bytes, MADV_HUGEPAGE);  // Only a hint, so it may fail.
#endif
}

GrowingBlock& GrowingBlock::operator=(GrowingBlock&& other) noexcept {
  std::swap(data_, other.data_);
  std::swap(bytes_, other.bytes_);
  return *this;
}

GrowingBlock::~GrowingBlock() {
  if (bytes_ < kHugePage) {
    ::operator delete(data_, std::align_val_t{kCacheLine});
  } else {
    ::munmap(data_, bytes_);
  }
}

void GrowingBlock::grow(std::size_t least_bytes) {
  const std::size_t bytes = std::bit_ceil(std::max(least_bytes, kCacheLine));
#ifdef MREMAP_MAYMOVE
  if (bytes_ >= kHugePage) {
    data_ = checked_mapping(::mremap(data_, bytes_, bytes, MREMAP_MAYMOVE));
    bytes_ = bytes;
    return;
  }
#endif
  GrowingBlock larger(bytes);
  if (bytes_ > 0) std::memcpy(larger.data_, data_, bytes_);
  *this = std::move(larger);
}

}  // namespace kiai
