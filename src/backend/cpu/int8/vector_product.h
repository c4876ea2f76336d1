// An Int8Product on any vector unit with a dot product of four bytes.
#pragma once

#include "backend/cpu/int8/product.h"

namespace kiai::backend::cpu {

// A register tile is Unit::kRows by Unit::kVectors. Each Unit is local to its file, and so is this.
template <class Unit>
class VectorProduct {
 public:
  static void multiply(const Int8Product& product) {
    for (int column = 0; column < product.columns; column += Unit::kVectors * Unit::kLanes) {
      for (int row = 0; row < product.rows; row += Unit::kRows) multiply_tile(product, row, column);
    }
  }

 private:
  static constexpr int kSums = Unit::kRows * Unit::kVectors;

  static void multiply_tile(const Int8Product& product, int row, int column) {
    const std::ptrdiff_t panel_bytes = 9 * product.depth * kInt8Panel;
    const std::int8_t* weights = product.weights + column / kInt8Panel * panel_bytes;
    const auto weights_of = [&](int vector) {
      const int first = vector * Unit::kLanes;
      return weights + first / kInt8Panel * panel_bytes + first % kInt8Panel * kInt8Quad;
    };

    typename Unit::Vector sums[kSums];
#pragma GCC unroll 32
    for (int i = 0; i < kSums; ++i) {
      sums[i] = Unit::load(product.offsets + column + i % Unit::kVectors * Unit::kLanes);
    }
    for (int tap = 0; tap < 9; ++tap) {
      const std::int8_t* points =
          product.strip + (row + tap / 3 * product.pitch + tap % 3) * product.strip_stride;
      for (int k = 0; k < product.depth; k += kInt8Quad, weights += kInt8Panel * kInt8Quad) {
#pragma GCC unroll 32
        for (int i = 0; i < kSums; ++i) {
          std::int32_t quad = 0;
          __builtin_memcpy(&quad, points + i / Unit::kVectors * product.strip_stride + k,
                           kInt8Quad);
          sums[i] = Unit::add_products(sums[i], quad, Unit::load(weights_of(i % Unit::kVectors)));
        }
      }
    }
#pragma GCC unroll 32
    for (int i = 0; i < kSums; ++i) {
      Unit::store(sums[i], product.sums + (row + i / Unit::kVectors) * product.columns + column +
                               i % Unit::kVectors * Unit::kLanes);
    }
  }
};

}  // namespace kiai::backend::cpu
