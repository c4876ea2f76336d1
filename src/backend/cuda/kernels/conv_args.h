// Arguments and tiles of the fused convolution, which both kernel families share.
//
// A block multiplies a tile of cells by a run of output channels. Its operands pass through a ring
// of stages in shared memory. A stage holds a few input planes of the tile, halo included, and
// their weights, as slices that are each two units deep: one for each tap, or two for a 1x1.
#pragma once

#include "backend/cuda/kernels/batch_io.h"
#include "backend/cuda/kernels/strip.h"

// X(name, sum, warps, row fragments, channels). Each warp takes that many fragments of 16 cells.
// Sums are float for fp16 operands and int for INT8 ones, which only 3x3 convolutions have.
// Of two tiles that the planner rates alike, it takes the earlier.
// clang-format off
#define KIAI_WGMMA_TILES(X)                                                              \
  X(wgmma_384x128, float, 12, 2, 128)    X(wgmma_384x96, float, 12, 2, 96)               \
  X(wgmma_192x192, float, 12, 1, 192)    X(wgmma_192x128, float, 12, 1, 128)             \
  X(wgmma_192x96, float, 12, 1, 96)      X(wgmma_192x64, float, 12, 1, 64)               \
  X(wgmma_128x64, float, 8, 1, 64)       X(wgmma_128x32, float, 8, 1, 32)                \
  X(wgmma_64x96, float, 4, 1, 96)        X(wgmma_64x64, float, 4, 1, 64)                 \
  X(wgmma_64x32, float, 4, 1, 32)                                                        \
  X(wgmma_int8_384x64, int, 12, 2, 64)   X(wgmma_int8_192x128, int, 12, 1, 128)          \
  X(wgmma_int8_128x64, int, 8, 1, 64)    X(wgmma_int8_64x32, int, 4, 1, 32)
// Each of these has a twin for sums in fp16.
#define KIAI_MMA_FLOAT_TILES(X)                                                          \
  X(mma_384x32, float, 4, 6, 32)         X(mma_192x64, float, 4, 3, 64)                  \
  X(mma_192x32, float, 4, 3, 32)         X(mma_128x32, float, 4, 2, 32)                  \
  X(mma_64x32, float, 4, 1, 32)          X(mma_32x32, float, 2, 1, 32)
#define KIAI_MMA_TILES(X)                                                                \
  KIAI_MMA_FLOAT_TILES(X)                                                                \
  X(mma_int8_192x64, int, 4, 3, 64)      X(mma_int8_64x32, int, 4, 1, 32)
// clang-format on

namespace kiai::backend::cuda::fused {

inline constexpr int kMaxWgmmaStages = 16;
inline constexpr int kMaxMmaStages = 4;
inline constexpr int kBarrierBytes = 384;  // Before the stages, for wgmma.

// One warp loads the weights and two the inputs. With three groups of warps that multiply, the
// loaders are a whole group too, so that they can hand over their registers.
inline constexpr int kLoadingWarps = 3;
KIAI_HOST_DEVICE constexpr int wgmma_threads(int warps) {
  return 32 * (warps == 12 ? 16 : warps + kLoadingWarps);
}

// Blocks that a multiprocessor's registers hold. A second lets the next layer load early.
KIAI_HOST_DEVICE constexpr int wgmma_blocks(int warps, int channels) {
  return warps * channels <= 512 ? 2 : 1;
}

// Offsets and sizes are in units. The weights come first, as [out / 8][slice][2][8 outs].
struct StageShape {
  int kernel;
  int pitch;
  int tile_cells;
  int tile_channels;

  static constexpr int kSliceUnits = 16;  // For eight output channels.

  KIAI_HOST_DEVICE constexpr int planes() const { return kernel == 1 ? 4 : 2; }
  KIAI_HOST_DEVICE constexpr int slices() const { return kernel == 1 ? 2 : kernel * kernel; }
  KIAI_HOST_DEVICE constexpr int reach() const { return kernel / 2 * (pitch + 1); }
  // Whole lines of 128 bytes: a misaligned bulk copy is three times as slow.
  KIAI_HOST_DEVICE constexpr int halo() const { return (reach() + 7) / 8 * 8; }
  KIAI_HOST_DEVICE constexpr int rows() const { return tile_cells + 2 * halo(); }
  KIAI_HOST_DEVICE constexpr int weight_units(int channels) const {
    return channels / 8 * slices() * kSliceUnits;
  }
  KIAI_HOST_DEVICE constexpr int first_input() const { return weight_units(tile_channels); }
  // Where the cells that `slice` multiplies start.
  KIAI_HOST_DEVICE constexpr int input_of(int slice) const {
    return first_input() + (kernel == 1
                                ? slice * 2 * rows()
                                : halo() - reach() + slice / kernel * pitch + slice % kernel);
  }
  KIAI_HOST_DEVICE constexpr int units() const { return first_input() + planes() * rows(); }
};

// Tiles cover the strip in runs of cells. Where that saves work a run is one board, and its tiles
// stop short of the zeros below it. Tiles that share their cells are neighbours, so that those are
// read from memory once.
struct Tiling {
  int run_cells;
  int tiles_along_run;
  int tiles_across;
  int count;
  // Every other layer is, so that it starts with what is still in the cache.
  bool is_reversed = false;
};

// A lane's accumulators are two columns of every eight. Output channels are dealt to the columns
// so that four such pairs make one whole unit, which it stores with no shuffle.
KIAI_HOST_DEVICE constexpr int column_of(int channel) {
  return channel / 32 * 32 + channel % 8 / 2 * 8 + channel % 32 / 8 * 2 + channel % 2;
}

// With x = activation(conv + bias + board_bias + skip) * gate, it writes those present of `output`
// and `results`, which are x, and `normed`, which is norm_activation(x * norm_scale + norm_bias).
// `int8` gets the later of those two again, in whole steps. See Int8Ranges.
struct ConvArgs {
  Strip strip;
  Strip input_strip;  // Its border may be wider.
  Tiling tiling;
  const Unit* input;
  const Unit* weights;  // Each step's weights for all output channels, in turn.
  int kernel;
  int steps;         // Stages that make one tile.
  int stages;        // In the ring.
  int channels;      // Padded.
  int lead;          // Steps by which each wgmma group runs ahead of the next.
  bool leaves_room;  // Multiprocessors are idle, so the next kernel may start its loads at once.

  const float* sum_steps;  // For INT8 operands: what one unit of each channel's sum is worth.
  const float* bias;
  Vector board_bias;
  const Unit* skip;
  const Unit* gate;
  Unit* output;
  const float* norm_scale;
  const float* norm_bias;
  Unit* normed;
  const float* int8_factors;
  Unit* int8;
  Vector results;  // As [channel][point].
  int result_channels;
  DeviceActivation activation;
  DeviceActivation norm_activation;
  float exponent_factor;
};

}  // namespace kiai::backend::cuda::fused
