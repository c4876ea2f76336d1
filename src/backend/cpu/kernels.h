// The vector kernels of the CPU back end. Each works on one position, which keeps a small net's
// activations in the first-level cache.
#pragma once

#include <span>
#include <string>

#include "net/graph.h"

namespace kiai::cpu {

// Channel counts are padded to a multiple of this, and weights are packed in panels of this width.
inline constexpr int kPanel = 16;

// Channel c of the point in cell i is data[i * stride + c]. Cells around the board stay zero.
struct TensorView {
  float* data = nullptr;
  int stride = 0;
};

// The cells that hold a tensor's points, in point order; a vector has the single cell 0.
struct Cells {
  std::span<const int> of_point;
  int row_stride = 0;
};

struct ConvTask {
  TensorView input;
  TensorView output;
  int in_channels;
  int kernel;
  const float* weights;  // [out / kPanel][ky][kx][in][kPanel]
  const float* bias;
  const float* board_bias;  // May be null.
  const float* skip;        // May be null.
  Activation activation;
};

void convolve(const ConvTask& task, Cells cells);

void scale_and_shift(TensorView input, TensorView output, const float* scale, const float* bias,
                     Activation activation, Cells cells);

// Fills input.stride floats of each result.
void sum_and_max(TensorView input, float* sums, float* maxima, Cells cells);

// The instruction set chosen for this processor.
std::string vector_unit_name();

}  // namespace kiai::cpu
