// Arguments of the chain kernels, which run everything between two attentions of a transformer.
//
// Those layers treat each point alone. So a warp keeps the trunk of 16 cells in its registers and
// takes it through all of them, while the weights stream past. A chain has up to four links, in
// this order, with x for the trunk and norm(x) for x over its root mean square:
//
//   projection     x += attended * W
//   feed-forward   x += (silu(norm(x) * G) . (norm(x) * U)) * D
//   bottleneck     outer += activation(x) * U;  x = activation(outer) * D
//   qkv            queries, keys and values = norm(x) * W, with the first two turned by RoPE
//
// The bottleneck leads from one nested block to the next. The last three links work in chunks: a
// few columns of their wide middle are made, used and forgotten before the next.
#pragma once

#include "backend/cuda/kernels/batch_io.h"
#include "backend/cuda/kernels/strip.h"

// X(name, width of the trunk). Each mma kernel has a twin for sums in fp16.
#define KIAI_CHAIN_KERNELS(X, family) \
  X(family##_chain_96, 96)            \
  X(family##_chain_192, 192) X(family##_chain_256, 256) X(family##_chain_384, 384)

namespace kiai::backend::cuda::fused {

#define KIAI_CHAIN_WIDTH(name, width) width,
inline constexpr int kChainWidths[] = {KIAI_CHAIN_KERNELS(KIAI_CHAIN_WIDTH, any)};

inline constexpr int kChainWarpCells = 16;
// A block has one or two groups of warps.
inline constexpr int kChainGroupWarps = 4;
inline constexpr int kMaxChainWarps = 2 * kChainGroupWarps;

// Weights are one stream of slices, in the order of their use. A slice is 16 rows of a matrix, as
// [column / 8][2][8 columns] units. The ring takes the stream in stages of equal size.
inline constexpr int kSliceDepth = 16;

struct ChainShape {
  int width;

  // Of one chunk. Its sums must fit in the registers beside the trunk's, which qkv no longer needs.
  KIAI_HOST_DEVICE constexpr int chunk_columns() const {
    return width == 192 || width == 256 ? 128 : 64;
  }
  KIAI_HOST_DEVICE constexpr int qkv_columns() const { return width % 128 == 0 ? 128 : 96; }

  KIAI_HOST_DEVICE static constexpr int slice_units(int columns) { return 2 * columns; }
  KIAI_HOST_DEVICE constexpr int stage_units() const { return 2 * slice_units(width); }
  // A warp's left operand, as [2][channel / 8][8 cells] units.
  KIAI_HOST_DEVICE constexpr int operand_units() const { return 2 * width; }
};

// An Affine.
struct ChainNorm {
  const float* scale;
  const float* bias;
  DeviceActivation activation;
};

struct ChainArgs {
  Strip strip;
  int tiles;
  int stages;        // In the ring.
  bool leaves_room;  // Multiprocessors are idle, so the next kernel may start its loads at once.

  const Unit* weights;
  int steps;  // Its stages.

  const Unit* input;
  Unit* output;  // Null if the trunk does not change.

  // A link without chunks is absent.
  const Unit* attended;  // Present with the feed-forward link.
  int feed_forward_chunks;
  float feed_forward_epsilon;

  int bottleneck_chunks;
  ChainNorm inner_norm;
  ChainNorm outer_norm;
  const Unit* outer_input;
  Unit* outer_output;

  int qkv_chunks;
  float qkv_epsilon;
  const float* frequencies;  // May be null. See net::Attention.
  Unit* qkv;
};

}  // namespace kiai::backend::cuda::fused
