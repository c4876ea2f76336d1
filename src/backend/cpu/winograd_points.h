// Winograd's method gets a tile of side x side outputs of a 3x3 convolution from a patch of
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

namespace kiai::backend::cpu {

inline constexpr int kMinTileSide = 3;
inline constexpr int kMaxTileSide = 5;

inline constexpr float kSecondPair = 0.5F;
inline constexpr float kLonePoint = 2;

constexpr int infinity_index(int side) { return side >= 4 ? 5 : 3; }

}  // namespace kiai::backend::cpu
