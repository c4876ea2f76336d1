// The matrix instructions, as the PTX manual defines them.
#pragma once

#include <cstdint>
#include <span>

namespace kiai::emulator {

void load_matrices(std::span<std::uint32_t> fragment, std::uint32_t row_address, bool transposes);
void store_matrices(std::uint32_t row_address, const std::uint32_t (&fragment)[4]);
void store_transposed(std::uint32_t row_address, std::uint32_t first, std::uint32_t second);

// Sum is float for fp16 operands, and int for INT8 ones.
template <class Sum>
void mma(Sum* sums, const std::uint32_t (&a)[4], std::uint32_t b_low, std::uint32_t b_high);
// With sums in fp16, two in each word.
void mma(std::uint32_t* sums, const std::uint32_t (&a)[4], std::uint32_t b_low,
         std::uint32_t b_high);
template <class Sum>
void start_wgmma(std::span<Sum> sums, std::uint64_t a, std::uint64_t b);
template <class Sum>
void start_wgmma(std::span<Sum> sums, const std::uint32_t (&a)[4], std::uint64_t b,
                 bool transposes);
// With bytes from 0 to 255 in `a`.
void start_unsigned_wgmma(std::span<int> sums, std::uint64_t a, std::uint64_t b);
void start_bf16_wgmma(std::span<float> sums, const std::uint32_t (&a)[4], std::uint64_t b,
                      bool transposes);

// Only mma takes time.
std::uint32_t clocks();

}  // namespace kiai::emulator
