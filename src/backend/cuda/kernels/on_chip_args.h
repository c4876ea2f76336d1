// The program and memory layout of the kernel that runs a whole net in shared memory (Hopper).
//
// A block has groups of threads that compute, and one thread that streams weights to them. Each
// group takes a strip of 200 cells, on which boards lie flattened, with a zero cell after each row
// and a zero row after each board:
//
//   a a a 0 a a a 0 a a a 0 0 0 0 0 b b b 0 b b b 0 ...
//
// A tensor is stored as [channel / 8][cell][8] in fp16. Each tap of a 3x3 convolution is then the
// same matrix at another start address, which an unswizzled wgmma descriptor can express. A vector
// is stored likewise, with one cell for each of up to 8 boards.
#pragma once

#include <cstdint>

#include "backend/cuda/kernels/batch_io.h"

// X(name, channels, cells). Every layer computes that many channels, for that much of the strip.
// clang-format off
#define KIAI_ON_CHIP_KERNELS(X)                                \
  X(on_chip_64x200, 64, 200)    X(on_chip_64x104, 64, 104)     \
  X(on_chip_128x200, 128, 200)  X(on_chip_128x104, 128, 104)
// clang-format on

namespace kiai::backend::cuda::on_chip {

inline constexpr int kWarpgroupChannels = 64;  // wgmma's M.
inline constexpr int kMaxChannels = 128;
inline constexpr int kStripCells = 200;  // wgmma's N for a spatial tensor: two 9x9 boards.
inline constexpr int kShortStripCells = 104;
inline constexpr int kMaxBoards = 8;   // Its N for a vector.
inline constexpr int kDepthStep = 16;  // Its K.
inline constexpr int kMaxSteps = 64;

inline constexpr int kSpatialSlots = 2;
inline constexpr int kVectorSlots = 3;
inline constexpr int kTileDepthSteps = 4;
inline constexpr int kRingTiles = 6;

// Offsets and sizes below are in units of one cell of 8 channels.
struct alignas(16) Unit {
  std::uint32_t pairs[4];
};
inline constexpr int kGuardUnits = 24;
inline constexpr int kOutputUnits = 56;
static_assert(kOutputUnits * sizeof(Unit) >= kStripCells * sizeof(float));

struct Layout {
  int channels;
  int groups = channels == kWarpgroupChannels ? 3 : 1;
  int group_threads = 2 * channels;
  int threads = groups * group_threads + 128;

  // One group's memory: two spatial tensors, each behind zeros for the taps above its first row,
  // then three vectors, one vector of pooled features, and one channel of outputs in fp32.
  int spatial_units = kGuardUnits + channels / 8 * kStripCells;
  int vector_units = channels / 8 * kMaxBoards;
  int vectors_start = kSpatialSlots * spatial_units;
  int pooled_start = vectors_start + kVectorSlots * vector_units;
  int output_start = pooled_start + 3 * vector_units;
  int group_units = output_start + kOutputUnits;

  // Weights arrive as tiles of [depth / 8][output channel][8].
  int depth_step_units = kDepthStep / 8 * channels;
};

template <int Channels>
struct SharedMemory {
  Unit ring[kRingTiles][kTileDepthSteps * Layout{Channels}.depth_step_units];
  Unit groups[Layout{Channels}.groups][Layout{Channels}.group_units];
  std::uint64_t tile_arrived[kRingTiles];
  std::uint64_t tile_consumed[kRingTiles];
  std::uint32_t on_board[kStripCells / 2];  // 0xffff in each half whose cell is a point.
};

inline constexpr std::uint16_t kAbsent = 0xffff;

struct Step {
  enum class Kind : std::uint8_t { kConv, kDense, kMaxPool, kQuadraticPool };

  Kind kind;
  std::uint8_t taps;         // 0 for a pool.
  std::uint8_t pieces;       // The tiles of each tap.
  std::uint8_t depth_steps;  // The input channels of one tile, over 16.
  bool relu;
  std::uint16_t input;
  std::uint16_t output;
  std::uint16_t skip;
  std::uint16_t board_bias;
  std::uint16_t result_offset;  // If result_channels > 0, the step writes to the output row.
  std::uint16_t result_channels;
};

struct Args {
  BatchIo io;
  const void* weights;  // Every step's tiles, in order of use.
  const float* biases;  // [step][channel]
  int boards_per_group;
  int groups_per_block;
  int step_count;
  std::uint16_t planes;
  std::uint16_t globals;
  Step steps[kMaxSteps];
};

}  // namespace kiai::backend::cuda::on_chip
