// Arguments of the trainer's convolutions on Hopper. They take a batch as one run of cells, and cut
// it into tiles that ignore where boards end. A cell's neighbours beyond its canvas read as zero.
#pragma once

#include <algorithm>
#include <cstdint>

#include "backend/cuda/kernels/conv_args.h"
#include "train/learner/cuda/step_args.h"

namespace kiai::train::step {

inline constexpr int kPackBytes = sizeof(Pack);
inline constexpr int kWidestCanvas = 19;

// Two groups of four warps multiply, seven warps move the tiles, and one streams the weights.
inline constexpr int kMultiplyingWarps = 8;
inline constexpr int kMovingWarps = 7;
inline constexpr int kConvThreads = 32 * (kMultiplyingWarps + kMovingWarps + 1);

// A kernel's shape, and its shared memory: a ring of tiles, a row of zeros, and a ring of weights.
struct ConvShape {
  static constexpr int kTileStages = 2;
  static constexpr int kStepDepth = 32;  // The input channels of one tap that a step takes.
  static constexpr int kBankBytes = 128;

  int inputs;
  int outputs;
  int side;

  constexpr bool operator==(const ConvShape&) const = default;
  // The gradient goes back through a convolution of this shape.
  constexpr ConvShape reversed() const { return {outputs, inputs, side}; }

  constexpr int taps() const { return side * side; }
  constexpr int weight_packs() const { return taps() * inputs / kPackChannels * outputs; }
  // Of 64 cells, for each multiplying group. Registers limit the outputs, and memory the inputs.
  constexpr int fragments() const { return inputs > 128 || outputs > 128 ? 1 : 2; }
  constexpr int tile_cells() const { return kMultiplyingWarps * 16 * fragments(); }
  // The cells before and after a tile that its taps reach.
  constexpr int halo() const { return side / 2 * (kWidestCanvas + 1); }
  // A spare pack puts eight adjacent cells into different banks.
  constexpr int cell_bytes() const { return 2 * std::max(inputs, outputs) + kPackBytes; }
  constexpr int tile_bytes() const { return (tile_cells() + 2 * halo()) * cell_bytes(); }

  constexpr int zeros_start() const {
    return backend::cuda::fused::kBarrierBytes + kTileStages * tile_bytes();
  }
  constexpr int weights_start() const {
    return (zeros_start() + 2 * inputs + 2 * kBankBytes - 1) / kBankBytes * kBankBytes;
  }
  constexpr int room_for_weights() const {
    constexpr int kHoppersBytes = 227 * 1024;
    return kHoppersBytes - weights_start() - backend::cuda::fused::kBarrierBytes;
  }
  // Then they are one stage, which is loaded once. Otherwise each step has a stage.
  constexpr bool keeps_weights() const { return weight_packs() * kPackBytes <= room_for_weights(); }
  constexpr int step_packs() const { return kStepDepth / kPackChannels * outputs; }
  constexpr int weight_stage_packs() const {
    return keeps_weights() ? weight_packs() : step_packs();
  }
  constexpr int weight_stages() const {
    return keeps_weights() ? 1
                           : std::min(room_for_weights() / (step_packs() * kPackBytes),
                                      int{backend::cuda::fused::kMaxWgmmaStages});
  }
  constexpr int shared_bytes() const {
    return weights_start() + backend::cuda::fused::kBarrierBytes +
           weight_stages() * weight_stage_packs() * kPackBytes;
  }
};

// Inputs, outputs and side. With each shape, the list has its reverse.
// clang-format off
#define KIAI_STEP_CONVS(X)                                \
  X(64, 64, 3) X(96, 96, 3) X(128, 128, 3)                \
  X(64, 64, 1) X(96, 96, 1) X(128, 128, 1)                \
  X(128, 64, 1) X(64, 128, 1) X(192, 96, 1) X(96, 192, 1)
// clang-format on

struct Canvas {
  int width;
  int height;
  int cells;  // Of the whole batch.
};

// Each order is [tap][pack of inputs][output], as wgmma reads it.
struct ArrangeWeightsArgs {
  ConvShape shape;
  const Pack* weights;  // [output][tap][pack of inputs]
  Pack* forward;
  Pack* backward;
};

struct ConvTiles {
  Canvas canvas;
  // A kernel starts where the one before it ended, since the cache still holds those cells.
  bool starts_at_end;
  const Pack* weights;
  float* partial_sums;  // [block][2][channel]
};

// Ends the layer before as finish_layer does, and convolves the result. The partial sums are those
// of sum_inputs, for `output`.
struct ConvArgs {
  ConvTiles tiles;
  LayerArgs before;
  Pack* output;
};

// The same way back. It takes the gradient through this layer's norm as pass_gradients does, then
// through the convolution, and then through the activation before as sum_gradients does.
// `before.output_gradient` has what that layer's other readers add, or is null.
struct ConvGradientArgs {
  ConvTiles tiles;
  const Pack* output;
  const Pack* passed_gradient;
  const float* terms;
  Pack* output_gradient;  // Written, for the weights' gradient.
  LayerGradientArgs before;
};

// A block of sum_weight_gradients takes one part of the weights of a 3x3 convolution, and a share
// of the cells. Each of its three groups of warps has one row of taps.
struct WeightGradientShape {
  static constexpr int kPartChannels = 64;  // Of the inputs, and of the outputs.
  static constexpr int kPartPacks = kPartChannels / kPackChannels;
  static constexpr int kPartWeights = 9 * kPartChannels * kPartChannels;
  static constexpr int kSummingThreads = 3 * 128;
  static constexpr int kStages = 4;  // Each has a warp that loads it.
  static constexpr int kThreads = kSummingThreads + 32 * kStages;
  static constexpr int kTileCells = 128;
  static constexpr int kHalo = kWidestCanvas + 1;

  // A stage has the gradient as [pack][cell], the input as [cell][pack], and each cell's taps.
  // A spare pack puts eight adjacent cells of the input into different banks.
  static constexpr int kCellBytes = (kPartPacks + 1) * kPackBytes;
  static constexpr int kInputStart = kPartPacks * kTileCells * kPackBytes;
  static constexpr int kTapsStart = kInputStart + (kTileCells + 2 * kHalo) * kCellBytes;
  static constexpr int kStageBytes = kTapsStart + kTileCells * sizeof(std::uint16_t);
  static constexpr int kZerosStart = backend::cuda::fused::kBarrierBytes + kStages * kStageBytes;
  static constexpr int kSharedBytes = kZerosStart + ConvShape::kBankBytes;
};

struct WeightGradientArgs {
  Canvas canvas;
  int channels;  // Of the input, and of the output.
  int shares;    // Blocks for each part.
  const Pack* input;
  const Pack* output_gradient;
  float* partial_sums;      // [share][part][weight, in the order of the threads' registers]
  std::uint16_t* gradient;  // [output][tap][input], in bf16
};

}  // namespace kiai::train::step
