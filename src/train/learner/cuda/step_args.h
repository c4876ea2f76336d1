// Arguments of the kernels that run between a training step's convolutions. One block takes one
// row of the batch, or in the two that finish sums, eight channels.
#pragma once

#include <cstdint>

namespace kiai::train::step {

inline constexpr int kThreads = 256;
inline constexpr int kPackChannels = 8;

// Eight channels of one cell, in bf16.
struct alignas(16) Pack {
  std::uint32_t pairs[kPackChannels / 2];  // NOLINT(modernize-avoid-c-arrays): also for the GPU.
};

enum BoardFact : std::uint8_t { kArea, kSizeFactor, kBoardFacts };

// A spatial tensor is [row][cell][pack].
struct Layout {
  int rows;
  int cells;
  int packs;
  const float* boards;   // [row][BoardFact]
  const bool* on_board;  // [row][cell]; null if every cell is.
};

// Batch norm's numbers, each for every channel. It gives kScale x + kShift, and the gradient of x
// is kScale g + kSlope x + kOffset.
enum Term : std::uint8_t { kScale, kShift, kMean, kInverseSpread, kSlope, kOffset, kTerms };

// Batch norm's two sums, for each of some parts of the batch. A kernel with a block for each row
// makes each row a part.
struct PartialSums {
  float* sums;  // [part][2][channel]
  int count;
};

// output = relu(norm(input) + board_bias + skip), and zero off the board. Without a gain, the norm
// is only its bias.
struct LayerArgs {
  Layout layout;
  const Pack* input;
  const Pack* board_bias;  // [row][pack], or null.
  const Pack* skip;        // Or null.
  Pack* output;
  std::uint8_t* passes;  // For each pack, a bit for each channel whose gradient passes.
  bool has_relu;

  const float* gain;
  const float* bias;
  float* running_mean;
  float* running_variance;
  float momentum;
  float epsilon;

  PartialSums parts;
  float* terms;  // [Term][channel]
};

struct LayerGradientArgs {
  Layout layout;
  const Pack* input;  // Null without a norm, and then so is its gradient.
  const std::uint8_t* passes;
  const Pack* output_gradient;
  Pack* input_gradient;
  Pack* passed_gradient;  // What the activation lets through, which is also the skip's; or null.
  float* gain_gradient;
  float* bias_gradient;

  PartialSums parts;  // If they are rows, each first sum is the gradient of a board bias.
  float* terms;
};

// Going back, `spatial` and `pooled` are gradients.
struct PoolArgs {
  Layout layout;
  Pack* spatial;
  float* pooled;    // [row][mean, mean times the size factor, maximum][channel]
  int* best_cells;  // [row][channel]
};

// clang-format off
#define KIAI_STEP_KERNELS(X)                                  \
  X(sum_inputs) X(finish_statistics) X(finish_layer)          \
  X(sum_gradients) X(finish_norm_gradients) X(pass_gradients) \
  X(pool_rows) X(spread_pool_gradients)
// clang-format on

}  // namespace kiai::train::step
