// The vector kernels of the CPU back end, compiled once for each instruction set. They know
// nothing of boards or graphs. Widths, and the strides of results, are multiples of Kernels::panel.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/numeric.h"
#include "net/graph/graph.h"

namespace kiai::backend::cpu {

// A row-major matrix; a tensor has a row for each point. Past its channels, a row may hold
// anything.
struct Rows {
  float* data = nullptr;
  int stride = 0;

  float* operator[](std::ptrdiff_t row) const { return data + row * stride; }
  // With no data and a stride of 0, the result has no data either.
  Rows from(std::ptrdiff_t row) const { return {(*this)[row], stride}; }
};

// result = left x right, whole rows of it.
struct Product {
  Rows left;
  const float* right;  // [result.stride / panel][depth][panel]
  Rows result;
  int rows;
  int depth;
};

// One summand of a linear combination of rows.
struct Term {
  int offset;  // Of the row, in floats.
  float factor;
};

// activation(x * gain * scale + bias + skip) * gate.
struct Finish {
  const float* gains = nullptr;  // By row. Null for 1.
  const float* scale = nullptr;  // By channel. Null for 1.
  const float* bias = nullptr;   // By channel.
  Rows skip;                     // May have no data.
  Rows gate;                     // Likewise.
  net::Activation activation = net::Activation::kIdentity;
  bool reads_integers = false;  // x holds the bits of an int32.
};

struct Kernels {
  const char* name;
  int panel;  // Columns of a register tile.

  void (*multiply)(const Product& product);
  // result = the sum of the terms.
  void (*combine)(const float* rows, std::span<const Term> terms, float* result, int width);

  // Winograd's transforms for a tile of side 3, 4 or 5; see winograd.h. The first reads the
  // rows of (side + 2)^2 points, and the second writes those of side^2.
  void (*transform_patch)(int side, const float* const* patch, Rows spectrum, int width);
  void (*restore_tile)(int side, Rows spectrum, Rows tile);

  // Fills whole rows of `to`, which may be `from`.
  void (*finish)(Rows from, Rows to, int rows, const Finish& finish);
  void (*sum_and_max)(Rows input, int rows, float* sums, float* maxima);
  float (*sum_of_squares)(const float* values, int count);
  // A softmax of the first `count` values, but for the division by their sum, which it returns. It
  // may overwrite the rest of their last panel.
  float (*exponentiate)(float* values, int count);
  // Turns each pair of `count` values by the [cosine, sine] beside it in `turns`, and multiplies
  // it by `factor`.
  void (*rotate)(const float* from, const float* turns, float factor, float* to, int count);

  // Whole rows to round(x * factor) + zero_point, with the first term cut off at 127 either way.
  void (*quantize)(Rows from, int rows, const float* factors, int zero_point, std::int8_t* to,
                   std::ptrdiff_t to_stride);
  // For measuring the processor's peak. Returns how many operations it did.
  double (*multiply_adds_only)();

  int padded(int channels) const { return round_up(channels, panel); }
  // Where an element of Product::right lies.
  std::size_t panel_index(int row, int column, int depth) const {
    return (static_cast<std::size_t>(column / panel) * depth + row) * panel + column % panel;
  }
};

// Those that this processor can run, the fastest first.
std::vector<const Kernels*> usable_kernels();

}  // namespace kiai::backend::cpu
