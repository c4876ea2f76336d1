// 3x3 convolutions by Winograd's method, which needs a quarter to a third of the multiplications
// (Lavin and Gray, "Fast Algorithms for Convolutional Neural Networks", 2016).
//
// The method gets a tile of side x side outputs of a 3x3 convolution from a patch of
// (side + 2)^2 inputs with one multiplication for each input. Along each axis it is Toom-Cook:
// polynomials are evaluated at side + 2 points, multiplied there, and interpolated. The values at
// those points are called a spectrum here, and lie in this order:
//
//   side 3:  0   1  -1             infinity   2
//   side 4:  0   1  -1  1/2  -1/2  infinity
//   side 5:  0   1  -1  1/2  -1/2  infinity   2
//
// Opposite points share their sums, and powers of two keep the data transforms' factors exact.
#pragma once

#include <cstdint>
#include <vector>

#include "backend/cpu/floats.h"
#include "backend/cpu/kernels.h"

namespace kiai::backend::cpu {

inline constexpr int kMinTileSide = 3;
inline constexpr int kMaxTileSide = 5;

inline constexpr float kSecondPair = 0.5F;
inline constexpr float kLonePoint = 2;

constexpr int infinity_index(int side) { return side >= 4 ? 5 : 3; }

// How square tiles cover a board. Those of the last row and column may overhang it.
struct Tiling {
  go::BoardSize board;
  int side = 0;

  // Larger tiles need fewer multiplications, but more weights.
  static Tiling fastest(go::BoardSize board);

  int columns() const { return ceil_div(board.width, side); }
  int tiles() const { return columns() * ceil_div(board.height, side); }
  int frequencies() const { return (side + 2) * (side + 2); }
};

// From [panel][ky][kx][in] to one Product::right for each frequency.
void transform_weights(const Kernels& kernels, Tiling tiling, const float* weights, int in_channels,
                       int out_stride, float* spectra);

// One thread's scratch memory for convolutions of up to `positions` boards and `widest` floats a
// point.
class Winograd {
 public:
  Winograd(const Kernels& kernels, Tiling tiling, int positions, int widest);

  // Transforms the input and multiplies it by the weights' spectra, for all boards at once.
  void multiply(Rows input, int in_channels, const float* spectra, int out_stride, int positions);
  // Restores one board of the last product. `output` and the skip start at that board.
  void finish(int position, Rows output, Finish finish) const;

 private:
  enum Array : std::uint8_t { kSlots, kTile, kZeros };

  void transform(Rows board, Rows spectrum) const;

  const Kernels& kernels_;
  Tiling tiling_;
  std::vector<go::Point> patches_;  // The points that each tile reads.
  FloatArrays memory_;
  // A slot is a matrix [tile][channel]. The input for frequency f lies in slot f + 1 and its
  // product in slot f, which was just read and so is in the first-level cache.
  Rows slots_;
};

}  // namespace kiai::backend::cpu
