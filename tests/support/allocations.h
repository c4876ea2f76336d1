// Counts the calls of operator new, which it replaces. Only one file of a program may include it.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <new>

namespace kiai::test {
inline thread_local std::int64_t allocations = 0;
}  // namespace kiai::test

// AddressSanitizer needs its own allocator.
#ifndef __SANITIZE_ADDRESS__
// NOLINTBEGIN(misc-definitions-in-headers): the language forbids these to be inline.
[[gnu::noinline]] void* operator new(std::size_t bytes) {
  ++kiai::test::allocations;
  if (void* memory = std::malloc(bytes)) return memory;
  throw std::bad_alloc();
}
[[gnu::noinline]] void* operator new(std::size_t bytes, std::align_val_t alignment) {
  ++kiai::test::allocations;
  if (void* memory = std::aligned_alloc(static_cast<std::size_t>(alignment), bytes)) return memory;
  throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept {
  std::free(memory);
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*bytes*/) noexcept {
  std::free(memory);
}
// NOLINTEND(misc-definitions-in-headers)
#endif
