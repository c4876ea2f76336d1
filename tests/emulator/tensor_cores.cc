#include "emulator/tensor_cores.h"

#include <bit>
#include <cstring>

#include "base/numeric.h"
#include "emulator/block.h"
#include "emulator/settings.h"

namespace kiai::emulator {
namespace {

// One row of the left operand, or one column of the right.
using Depth = std::array<std::uint32_t, 8>;

const std::vector<float> value_of_half = [] {
  std::vector<float> values(1 << 16);
  for (std::size_t bits = 0; bits < values.size(); ++bits) values[bits] = from_half(bits);
  return values;
}();

std::array<std::uint32_t, 1024> clock_counts;  // By thread.

int lane() { return static_cast<int>(place().thread.x % 32); }

Half* halves_at(std::uint32_t address) { return reinterpret_cast<Half*>(shared_at(address)); }

void add_products(float& sum, std::uint32_t left, std::uint32_t right) {
  sum += value_of_half[left & 0xffff] * value_of_half[right & 0xffff] +
         value_of_half[left >> 16] * value_of_half[right >> 16];
}

void add_products(int& sum, std::uint32_t left, std::uint32_t right) {
  for (int shift = 0; shift < 32; shift += 8) {
    sum += static_cast<std::int8_t>(left >> shift) * static_cast<std::int8_t>(right >> shift);
  }
}

// A sum in fp32 whose operands are bf16.
struct Bf16Sum {
  Bf16Sum(int start) : value(static_cast<float>(start)) {}
  operator float() const { return value; }

  float value;
};

void add_products(Bf16Sum& sum, std::uint32_t left, std::uint32_t right) {
  const auto value_of = [](std::uint32_t bits) { return std::bit_cast<float>(bits << 16); };
  sum.value += value_of(left) * value_of(right) + value_of(left >> 16) * value_of(right >> 16);
}

// A sum in INT8 whose left operand is unsigned.
struct UnsignedSum {
  UnsignedSum(int start) : value(start) {}
  operator int() const { return value; }

  int value;
};

void add_products(UnsignedSum& sum, std::uint32_t left, std::uint32_t right) {
  for (int shift = 0; shift < 32; shift += 8) {
    sum.value +=
        static_cast<std::uint8_t>(left >> shift) * static_cast<std::int8_t>(right >> shift);
  }
}

// Adds to a lane's four sums of one 16x8 fragment.
template <class Sum, class Partial = Sum>
void accumulate(Sum* sums, const std::array<Depth, 2>& rows, const std::array<Depth, 2>& columns) {
  for (int i = 0; i < 4; ++i) {
    Partial sum = is_faulty() ? 1 : 0;
    for (int k = 0; k < 8; ++k) add_products(sum, rows[i / 2][k], columns[i % 2][k]);
    sums[i] += sum;
  }
}

// Four lanes from `4 * index` on hold one word of each unit.
Depth from_registers(const std::array<LaneWords, 32>& lanes, int index, int near, int far) {
  Depth words;
  for (int k = 0; k < 8; ++k) words[k] = lanes[4 * index + k % 4][k < 4 ? near : far];
  return words;
}

// Adds to a lane's sums of one mma, whose lanes gave their four words of `a` and two of `b`.
template <class Sum>
void accumulate(Sum* sums, const std::array<LaneWords, 32>& lanes) {
  const int row = lane() / 4;
  const int column = lane() % 4 * 2;
  accumulate(sums, {from_registers(lanes, row, 0, 2), from_registers(lanes, row, 1, 3)},
             {from_registers(lanes, column, 4, 5), from_registers(lanes, column + 1, 4, 5)});
}

Depth from_descriptor(std::uint64_t descriptor, int index, bool transposes = false) {
  constexpr std::uint64_t kField = 0x3fff;
  if ((descriptor & ~(kField | kField << 16 | kField << 32)) != 0) fail("a descriptor overflows");
  const std::uint64_t block = (descriptor & kField) + index / 8 * (descriptor >> 32);
  std::array<Half, 16> halves;
  for (int k = 0; k < 16; k += 8) {
    const std::uint64_t first = block + k / 8 * (descriptor >> 16 & kField);
    if (transposes) {
      for (int i = 0; i < 8; ++i) halves[k + i] = halves_at(16 * (first + i))[index % 8];
    } else {
      std::memcpy(&halves[k], shared_at(16 * (first + index % 8)), 16);
    }
  }
  return std::bit_cast<Depth>(halves);
}

// Adds to a lane's sums of one wgmma.
template <class Sum, class Partial = Sum>
void accumulate(std::span<Sum> sums, const std::array<Depth, 2>& rows, std::uint64_t b,
                bool transposes = false) {
  for (int i = 0; i < std::ssize(sums); i += 4) {
    const int column = 2 * i + lane() % 4 * 2;
    accumulate<Sum, Partial>(
        &sums[i], rows,
        {from_descriptor(b, column, transposes), from_descriptor(b, column + 1, transposes)});
  }
}

// A lane's two rows of the left operand.
std::array<Depth, 2> rows_in_memory(std::uint64_t a) {
  const int row = static_cast<int>(place().thread.x / 32 % 4 * 16) + lane() / 4;
  return {from_descriptor(a, row), from_descriptor(a, row + 8)};
}

std::array<Depth, 2> rows_in_registers(const std::uint32_t (&a)[4]) {
  const auto& lanes = exchange({a[0], a[1], a[2], a[3]});
  const int row = lane() / 4;
  return {from_registers(lanes, row, 0, 2), from_registers(lanes, row, 1, 3)};
}

}  // namespace

void load_matrices(std::span<std::uint32_t> fragment, std::uint32_t row_address, bool transposes) {
  shared_at(row_address);  // Turing checks even the lanes whose address it does not use.
  const auto& lanes = exchange({row_address});
  for (std::size_t matrix = 0; matrix < fragment.size(); ++matrix) {
    const auto element = [&](int i) -> std::uint32_t {
      const int row = lane() / 4;
      const int column = lane() % 4 * 2 + i;
      return halves_at(
          lanes[8 * matrix + (transposes ? column : row)][0])[transposes ? row : column];
    };
    fragment[matrix] = element(0) | element(1) << 16;
  }
}

void store_matrices(std::uint32_t row_address, const std::uint32_t (&fragment)[4]) {
  const auto& lanes = exchange({row_address});
  for (int matrix = 0; matrix < 4; ++matrix) {
    std::memcpy(shared_at(lanes[8 * matrix + lane() / 4][0]) + lane() % 4 * 4, &fragment[matrix],
                4);
  }
}

void store_transposed(std::uint32_t row_address, std::uint32_t first, std::uint32_t second) {
  const auto& lanes = exchange({row_address});
  for (int i = 0; i < 4; ++i) {
    const std::uint32_t row = lanes[i / 2 * 8 + lane() % 4 * 2 + i % 2][0];
    halves_at(row)[lane() / 4] = (i < 2 ? first : second) >> (16 * (i % 2));
  }
}

template <class Sum>
void mma(Sum* sums, const std::uint32_t (&a)[4], std::uint32_t b_low, std::uint32_t b_high) {
  clock_counts.at(place().thread.x) += settings().fp32_sum_clocks;
  accumulate(sums, exchange({a[0], a[1], a[2], a[3], b_low, b_high}));
}

void mma(std::uint32_t* sums, const std::uint32_t (&a)[4], std::uint32_t b_low,
         std::uint32_t b_high) {
  ++clock_counts.at(place().thread.x);
  float wide[4];
  for (int i = 0; i < 4; ++i) wide[i] = value_of_half[sums[i / 2] >> (16 * (i % 2)) & 0xffff];
  accumulate(wide, exchange({a[0], a[1], a[2], a[3], b_low, b_high}));
  for (int i = 0; i < 4; i += 2) {
    sums[i / 2] = to_half(wide[i]) | std::uint32_t{to_half(wide[i + 1])} << 16;
  }
}

std::uint32_t clocks() { return clock_counts.at(place().thread.x); }

template <class Sum>
void start_wgmma(std::span<Sum> sums, std::uint64_t a, std::uint64_t b) {
  products().add([sums, a, b] { accumulate(sums, rows_in_memory(a), b); });
}

void start_unsigned_wgmma(std::span<int> sums, std::uint64_t a, std::uint64_t b) {
  products().add([sums, a, b] { accumulate<int, UnsignedSum>(sums, rows_in_memory(a), b); });
}

template <class Sum>
void start_wgmma(std::span<Sum> sums, const std::uint32_t (&a)[4], std::uint64_t b,
                 bool transposes) {
  const std::array rows = rows_in_registers(a);
  products().add([sums, rows, b, transposes] { accumulate(sums, rows, b, transposes); });
}

void start_bf16_wgmma(std::span<float> sums, const std::uint32_t (&a)[4], std::uint64_t b,
                      bool transposes) {
  const std::array rows = rows_in_registers(a);
  products().add([=] { accumulate<float, Bf16Sum>(sums, rows, b, transposes); });
}

template void mma(float*, const std::uint32_t (&)[4], std::uint32_t, std::uint32_t);
template void mma(int*, const std::uint32_t (&)[4], std::uint32_t, std::uint32_t);
template void start_wgmma(std::span<float>, std::uint64_t, std::uint64_t);
template void start_wgmma(std::span<int>, std::uint64_t, std::uint64_t);
template void start_wgmma(std::span<float>, const std::uint32_t (&)[4], std::uint64_t, bool);
template void start_wgmma(std::span<int>, const std::uint32_t (&)[4], std::uint64_t, bool);

}  // namespace kiai::emulator
