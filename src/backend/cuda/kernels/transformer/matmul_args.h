// Arguments of the matmul kernels, which run a chain one matrix at a time. They serve
// batches that are too small to fill the card with chains, and cards that cannot hold the
// chain.
//
// A block keeps all weights of a few columns in shared memory. Its warps take tiles of cells, each
// on its own, and load their inputs straight into registers: a lane's unit is its part of two
// slices, if the matrix's rows are dealt by column_of.
#pragma once

#include "backend/cuda/kernels/transformer/chain_args.h"

// X(name, most warps, fragments of 16 cells in a tile, columns). Each has a twin for sums in fp16.
// clang-format off
#define KIAI_MMA_MATMULS(X)                                                        \
  X(matmul_16x32, 12, 1, 32)   X(matmul_16x64, 16, 1, 64)   X(matmul_32x32, 16, 2, 32) \
  X(matmul_32x64, 12, 2, 64)   X(matmul_32x128, 8, 2, 128)

// X(name, columns, input channels that a warp loads at once). The depth must be a multiple of that.
#define KIAI_WGMMA_MATMULS(X)                                                            \
  X(wgmma_matmul_32x192, 32, 192)   X(wgmma_matmul_32x256, 32, 256)   X(wgmma_matmul_32x384, 32, 384) \
  X(wgmma_matmul_64x192, 64, 192)   X(wgmma_matmul_64x256, 64, 256)   X(wgmma_matmul_64x384, 64, 384) \
  X(wgmma_matmul_128x192, 128, 192) X(wgmma_matmul_128x256, 128, 256) X(wgmma_matmul_128x384, 128, 384)
// clang-format on

namespace kiai::backend::cuda::fused {

// Where a matrix lies in a chain's stream, which cuts it into pieces along one of its sides.
struct StreamMatrix {
  const Unit* first;
  int piece_columns;
  int piece_slices;
  int piece_stride;  // In units.
};

// After the weights come two floats for each column: a norm's, or the frequencies.
KIAI_HOST_DEVICE constexpr int matmul_shared_units(int columns, int depth) {
  return columns * depth / kUnitChannels + columns / 2;
}

// With x = skip + input * weights, it writes those present of `output`, which is x, and `normed`,
// which is norm(x). A row of the grid takes a share of the tiles, and a column some columns.
struct MatmulArgs {
  Strip strip;
  const Unit* input;
  StreamMatrix weights;
  // The input channels that this launch takes.
  int first_input;
  int depth;

  bool divides_by_rms;  // Of the input.
  float epsilon;
  bool is_gated;             // See apply_gates.
  const float* frequencies;  // If present, x is queries, keys and values, and RoPE turns it.

  const Unit* skip;
  Unit* output;
  ChainNorm norm;
  Unit* normed;
};

}  // namespace kiai::backend::cuda::fused
