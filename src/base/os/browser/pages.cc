// WebAssembly has one flat memory, so these come from the heap.
#include "base/os/pages.h"

#include <cstring>
#include <new>

namespace kiai {
namespace {

constexpr std::align_val_t kPageAlignment{4096};

}  // namespace

void* map_pages(std::size_t bytes) { return ::operator new(bytes, kPageAlignment); }

void* grow_pages(void* pages, std::size_t bytes, std::size_t new_bytes) {
  void* larger = std::memcpy(map_pages(new_bytes), pages, bytes);
  unmap_pages(pages, bytes);
  return larger;
}

void unmap_pages(void* pages, std::size_t /*bytes*/) { ::operator delete(pages, kPageAlignment); }

}  // namespace kiai
