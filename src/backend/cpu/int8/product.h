// 3x3 convolutions in 8 bits, one function for each instruction set. Each has a file of its own
// that is compiled for that set, and so must not call inline code that other files share.
#pragma once

#include <cstddef>
#include <cstdint>

namespace kiai::backend::cpu {

inline constexpr int kInt8Step = 32;  // Rows, depth and columns are multiples of it.
inline constexpr int kInt8Panel = 16;
inline constexpr int kInt8Quad = 4;  // Products that one lane of an instruction adds up.

// sums[row][column] = offsets[column] + the sum over all taps and channels of strip x weights.
struct Int8Product {
  // Its rows are points. A tap reads the row (ky * pitch + kx) after that of its result.
  const std::int8_t* strip;
  std::ptrdiff_t strip_stride;
  int pitch;
  // [columns / kInt8Panel][tap][depth / kInt8Quad][kInt8Panel][kInt8Quad]
  const std::int8_t* weights;
  const std::int32_t* offsets;  // They take the zero point out again.
  std::int32_t* sums;
  int rows;
  int depth;
  int columns;
};

struct Int8Kernels {
  const char* name;
  int zero_point;  // 128 where the strip is read as unsigned, and otherwise 0.
  void (*multiply)(const Int8Product& product);
};

extern const Int8Kernels kAmxKernels;
extern const Int8Kernels kAvx512VnniKernels;
extern const Int8Kernels kAvxVnniKernels;
extern const Int8Kernels kNeonDotKernels;

}  // namespace kiai::backend::cpu
