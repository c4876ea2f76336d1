// The AMX kernel's own source, on tile instructions written out as Intel's manual defines them.
#pragma once
#ifdef __x86_64__

#include <gtest/gtest.h>
#include <immintrin.h>

#include <cstring>

#include "backend/cpu/int8/product.h"

namespace kiai::test::amx {

struct Tile {
  int rows = 0;
  int row_bytes = 0;
  std::int8_t bytes[16][64]{};
};

inline thread_local Tile tiles[8];

inline void configure(const void* layout) {
  const auto* bytes = static_cast<const std::uint8_t*>(layout);
  ASSERT_EQ(bytes[0], 1);
  for (int i = 0; i < 8; ++i) tiles[i] = {bytes[48 + i], bytes[16 + 2 * i]};
}

inline void load(Tile& tile, const void* from, std::ptrdiff_t stride) {
  for (int row = 0; row < tile.rows; ++row) {
    std::memcpy(tile.bytes[row], static_cast<const char*>(from) + row * stride, tile.row_bytes);
  }
}

inline void store(const Tile& tile, void* to, std::ptrdiff_t stride) {
  for (int row = 0; row < tile.rows; ++row) {
    std::memcpy(static_cast<char*>(to) + row * stride, tile.bytes[row], tile.row_bytes);
  }
}

inline void add_products(Tile& sums, const Tile& left, const Tile& right) {
  ASSERT_TRUE(sums.rows == left.rows && sums.row_bytes == right.row_bytes &&
              left.row_bytes == 4 * right.rows);
  for (int row = 0; row < sums.rows; ++row) {
    for (int place = 0; place < sums.row_bytes; place += 4) {
      std::int32_t sum = 0;
      std::memcpy(&sum, &sums.bytes[row][place], sizeof sum);
      for (int k = 0; k < left.row_bytes; ++k) {
        sum += left.bytes[row][k] * right.bytes[k / 4][place + k % 4];
      }
      std::memcpy(&sums.bytes[row][place], &sum, sizeof sum);
    }
  }
}

}  // namespace kiai::test::amx

#undef _tile_zero
#undef _tile_loadd
#undef _tile_stored
#undef _tile_dpbssd
#define _tile_loadconfig test::amx::configure
#define _tile_release() std::ranges::fill(test::amx::tiles, test::amx::Tile())
#define _tile_zero(tile) std::memset(test::amx::tiles[tile].bytes, 0, sizeof test::amx::Tile::bytes)
#define _tile_loadd(tile, from, stride) test::amx::load(test::amx::tiles[tile], from, stride)
#define _tile_stored(tile, to, stride) test::amx::store(test::amx::tiles[tile], to, stride)
#define _tile_dpbssd(sums, left, right) \
  test::amx::add_products(test::amx::tiles[sums], test::amx::tiles[left], test::amx::tiles[right])
#define kAmxKernels kImitatedAmxKernels
#include "backend/cpu/int8/amx.cc"
#undef kAmxKernels

#endif
