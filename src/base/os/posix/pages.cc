#include "base/os/pages.h"

#include <sys/mman.h>

#include <new>

namespace kiai {
namespace {

void* checked_mapping(void* pages) {
  if (pages == MAP_FAILED) throw std::bad_alloc();
  return pages;
}

}  // namespace

void* map_pages(std::size_t bytes) {
  void* pages = checked_mapping(
      ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  ::madvise(pages, bytes, MADV_HUGEPAGE);  // Only advice: it may be refused.
  return pages;
}

void* grow_pages(void* pages, std::size_t bytes, std::size_t new_bytes) {
  return checked_mapping(::mremap(pages, bytes, new_bytes, MREMAP_MAYMOVE));
}

void unmap_pages(void* pages, std::size_t bytes) { ::munmap(pages, bytes); }

}  // namespace kiai
