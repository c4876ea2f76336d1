// Tiles 0 to 3 hold 32 x 32 sums, 4 and 5 their rows of the strip, and 6 and 7 their weights.
#include <immintrin.h>

#include "backend/cpu/int8/product.h"

#ifdef _WIN32
// GCC 12's own pass the stride as a long, which there is too narrow for an address.
#undef _tile_loadd
#undef _tile_stored
#define _tile_loadd(tile, from, stride) \
  asm volatile("tileloadd (%0,%1,1), %%tmm" #tile : : "r"(from), "r"(std::ptrdiff_t{stride}))
#define _tile_stored(tile, to, stride)                \
  asm volatile("tilestored %%tmm" #tile ", (%0,%1,1)" \
               :                                      \
               : "r"(to), "r"(std::ptrdiff_t{stride}) \
               : "memory")
#endif

namespace kiai::backend::cpu {
namespace {

constexpr int kAmxRows = 16;
constexpr int kAmxRowBytes = 64;

struct alignas(64) AmxLayout {
  std::uint8_t palette = 1;
  std::uint8_t reserved[15]{};
  std::uint16_t row_bytes[16]{};
  std::uint8_t rows[16]{};
};

// GCC's tile intrinsics do not tell the compiler which memory they read.
void publish(const void* memory) { asm volatile("" : : "r"(memory) : "memory"); }

void shape_tiles(int depth_step) {
  AmxLayout layout;
  for (int tile = 0; tile < 8; ++tile) {
    layout.row_bytes[tile] = tile == 4 || tile == 5 ? depth_step : kAmxRowBytes;
    layout.rows[tile] = tile < 6 ? kAmxRows : depth_step / kInt8Quad;
  }
  publish(&layout);
  _tile_loadconfig(&layout);
  publish(&layout);
}

void multiply_block(const Int8Product& product, int row, int column, int depth_step) {
  const std::ptrdiff_t panel_bytes = 9 * product.depth * kInt8Panel;
  const std::ptrdiff_t stride = product.strip_stride;
  const std::int8_t* weights = product.weights + column / kInt8Panel * panel_bytes;
  _tile_zero(0);
  _tile_zero(1);
  _tile_zero(2);
  _tile_zero(3);
  for (int tap = 0; tap < 9; ++tap) {
    const std::int8_t* points = product.strip + (row + tap / 3 * product.pitch + tap % 3) * stride;
    for (int k = 0; k < product.depth; k += depth_step, weights += depth_step * kInt8Panel) {
      _tile_loadd(4, points + k, stride);
      _tile_loadd(6, weights, kAmxRowBytes);
      _tile_dpbssd(0, 4, 6);
      _tile_loadd(7, weights + panel_bytes, kAmxRowBytes);
      _tile_dpbssd(1, 4, 7);
      _tile_loadd(5, points + kAmxRows * stride + k, stride);
      _tile_dpbssd(2, 5, 6);
      _tile_dpbssd(3, 5, 7);
    }
  }
  std::int32_t* upper = product.sums + row * product.columns + column;
  std::int32_t* lower = upper + kAmxRows * product.columns;
  const std::ptrdiff_t sum_stride = sizeof(std::int32_t) * product.columns;
  _tile_stored(0, upper, sum_stride);
  _tile_stored(1, upper + kInt8Panel, sum_stride);
  _tile_stored(2, lower, sum_stride);
  _tile_stored(3, lower + kInt8Panel, sum_stride);
}

// With no zero point, the offsets are zero.
void multiply_on_amx(const Int8Product& product) {
  const int depth_step = product.depth % kAmxRowBytes == 0 ? kAmxRowBytes : kInt8Step;
  shape_tiles(depth_step);
  for (int column = 0; column < product.columns; column += 2 * kInt8Panel) {
    for (int row = 0; row < product.rows; row += 2 * kAmxRows) {
      multiply_block(product, row, column, depth_step);
    }
  }
  _tile_release();
}

}  // namespace

const Int8Kernels kAmxKernels{"AMX", 0, multiply_on_amx};

}  // namespace kiai::backend::cpu
