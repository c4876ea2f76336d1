// Large blocks of memory, straight from the system. They ask for huge pages, which are quicker to
// fault in and spare the TLB.
#pragma once

#include <cstddef>

namespace kiai {

inline constexpr std::size_t kHugePage = std::size_t{2} << 20;

// These two throw std::bad_alloc. Growing keeps the content, but may move it.
void* map_pages(std::size_t bytes);
void* grow_pages(void* pages, std::size_t bytes, std::size_t new_bytes);
void unmap_pages(void* pages, std::size_t bytes);

}  // namespace kiai
