#include "base/os/pages.h"

#include <cstring>
#include <new>

#include "base/os/windows/win32.h"

namespace kiai {

// Small pages: huge ones take a privilege that users do not have.
void* map_pages(std::size_t bytes) {
  void* pages = VirtualAlloc(nullptr, bytes, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
  if (pages == nullptr) throw std::bad_alloc();
  return pages;
}

void* grow_pages(void* pages, std::size_t bytes, std::size_t new_bytes) {
  void* larger = std::memcpy(map_pages(new_bytes), pages, bytes);
  unmap_pages(pages, bytes);
  return larger;
}

void unmap_pages(void* pages, std::size_t /*bytes*/) { VirtualFree(pages, 0, MEM_RELEASE); }

}  // namespace kiai
