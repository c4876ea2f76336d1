// The matrix instructions, as the PTX manual defines them.
#pragma once

#include <cstdint>
#include <span>

namespace kiai::emulator {

void load_matrices(std::span<std::uint32_t> fragment, std::uint32_t row_address, bool transposes);
void store_transposed(std::uint32_t row_address, std::uint32_t first, std::uint32_t second);

void mma(float* sums, const std::uint32_t (&a)[4], std::uint32_t b_low, std::uint32_t b_high);
void start_wgmma(std::span<float> sums, std::uint64_t a, std::uint64_t b);

}  // namespace kiai::emulator
