// The emulated card's memory. Each allocation starts as NaNs and ends at a page that faults.
#pragma once

#include <cstddef>

namespace kiai::emulator {

struct Allocation {
  std::size_t bytes = 0;
  bool is_on_card = false;
  bool is_uploaded = false;  // Then kernels only read it.
};

// Null if the card is full.
void* allocate(std::size_t bytes, bool is_on_card);
void release(void* start);
std::size_t free_bytes_on_card();

// Aborts unless one allocation holds the whole range.
Allocation& allocation_of(const void* start, std::size_t bytes);

// Fills with what is a NaN in both fp16 and fp32.
void spoil(void* start, std::size_t bytes);

}  // namespace kiai::emulator
