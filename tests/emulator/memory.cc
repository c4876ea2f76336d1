#include "emulator/memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <functional>
#include <map>

#include "base/numeric.h"
#include "emulator/block.h"
#include "emulator/settings.h"

namespace kiai::emulator {
namespace {

std::map<const char*, Allocation, std::greater<>> allocations;
std::size_t bytes_on_card = 0;

std::size_t page_bytes() { return static_cast<std::size_t>(::getpagesize()); }
std::size_t aligned(std::size_t bytes) { return round_up<std::size_t>(bytes, 16); }

}  // namespace

void* allocate(std::size_t bytes, bool is_on_card) {
  if (is_on_card && bytes_on_card + bytes > settings().memory_bytes) return nullptr;
  const std::size_t usable = round_up(bytes, page_bytes());
  void* pages =
      ::mmap(nullptr, usable + page_bytes(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED || ::mprotect(pages, usable, PROT_READ | PROT_WRITE) != 0) return nullptr;
  spoil(pages, usable);
  char* start = static_cast<char*>(pages) + usable - aligned(bytes);
  allocations[start] = {bytes, is_on_card};
  bytes_on_card += is_on_card ? bytes : 0;
  return start;
}

void release(void* start) {
  const auto node = allocations.extract(static_cast<char*>(start));
  if (node.empty()) fail("memory is freed twice");
  const std::size_t bytes = node.mapped().bytes;
  const std::size_t usable = round_up(bytes, page_bytes());
  ::munmap(static_cast<char*>(start) + aligned(bytes) - usable, usable + page_bytes());
  bytes_on_card -= node.mapped().is_on_card ? bytes : 0;
}

std::size_t free_bytes_on_card() {
  return settings().memory_bytes - std::min(bytes_on_card, settings().memory_bytes);
}

Allocation& allocation_of(const void* start, std::size_t bytes) {
  const auto* first = static_cast<const char*>(start);
  const auto found = allocations.lower_bound(first);
  if (found == allocations.end() || first + bytes > found->first + found->second.bytes) {
    fail("an access outside any allocation");
  }
  return found->second;
}

void spoil(void* start, std::size_t bytes) { std::memset(start, 0xff, bytes); }

}  // namespace kiai::emulator
