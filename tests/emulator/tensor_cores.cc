#include "emulator/tensor_cores.h"

#include <numeric>

#include "base/numeric.h"
#include "emulator/block.h"
#include "emulator/settings.h"

namespace kiai::emulator {
namespace {

// One row of the left operand, or one column of the right.
using Depth = std::array<float, 16>;

const std::vector<float> value_of_half = [] {
  std::vector<float> values(1 << 16);
  for (std::size_t bits = 0; bits < values.size(); ++bits) values[bits] = from_half(bits);
  return values;
}();

int lane() { return static_cast<int>(place().thread.x % 32); }

Half* halves_at(std::uint32_t address) { return reinterpret_cast<Half*>(shared_at(address)); }

// Adds to a lane's four sums of one 16x8 fragment.
void accumulate(float* sums, const std::array<Depth, 2>& rows,
                const std::array<Depth, 2>& columns) {
  const float error = is_faulty() ? 0.5F : 0;
  for (int i = 0; i < 4; ++i) {
    sums[i] +=
        std::inner_product(rows[i / 2].begin(), rows[i / 2].end(), columns[i % 2].begin(), error);
  }
}

// Four lanes from `4 * index` on hold two of each eight values.
Depth from_registers(const std::array<LaneWords, 32>& lanes, int index, int near, int far) {
  Depth values;
  for (int k = 0; k < 16; k += 2) {
    const std::uint32_t pair = lanes[4 * index + k % 8 / 2][k < 8 ? near : far];
    values[k] = value_of_half[pair & 0xffff];
    values[k + 1] = value_of_half[pair >> 16];
  }
  return values;
}

Depth from_descriptor(std::uint64_t descriptor, int index) {
  constexpr std::uint64_t kField = 0x3fff;
  if ((descriptor & ~(kField | kField << 16 | kField << 32)) != 0) fail("a descriptor overflows");
  const std::uint64_t first = (descriptor & kField) + index / 8 * (descriptor >> 32) + index % 8;
  Depth values;
  for (int k = 0; k < 16; k += 8) {
    const Half* halves = halves_at(16 * (first + k / 8 * (descriptor >> 16 & kField)));
    for (int i = 0; i < 8; ++i) values[k + i] = value_of_half[halves[i]];
  }
  return values;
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

void store_transposed(std::uint32_t row_address, std::uint32_t first, std::uint32_t second) {
  const auto& lanes = exchange({row_address});
  for (int i = 0; i < 4; ++i) {
    const std::uint32_t row = lanes[i / 2 * 8 + lane() % 4 * 2 + i % 2][0];
    halves_at(row)[lane() / 4] = (i < 2 ? first : second) >> (16 * (i % 2));
  }
}

void mma(float* sums, const std::uint32_t (&a)[4], std::uint32_t b_low, std::uint32_t b_high) {
  const auto& lanes = exchange({a[0], a[1], a[2], a[3], b_low, b_high});
  const int row = lane() / 4;
  const int column = lane() % 4 * 2;
  accumulate(sums, {from_registers(lanes, row, 0, 2), from_registers(lanes, row, 1, 3)},
             {from_registers(lanes, column, 4, 5), from_registers(lanes, column + 1, 4, 5)});
}

void start_wgmma(std::span<float> sums, std::uint64_t a, std::uint64_t b) {
  products().add([sums, a, b] {
    const int row = static_cast<int>(place().thread.x / 32 % 4 * 16) + lane() / 4;
    const std::array rows{from_descriptor(a, row), from_descriptor(a, row + 8)};
    for (int i = 0; i < std::ssize(sums); i += 4) {
      const int column = 2 * i + lane() % 4 * 2;
      accumulate(&sums[i], rows, {from_descriptor(b, column), from_descriptor(b, column + 1)});
    }
  });
}

}  // namespace kiai::emulator
