// The program and memory layout of the tower kernel, which runs one of kiai's residual nets in
// shared memory, on any board, in fp16 or INT8 (Hopper).
//
// A block takes a strip of 384 cells: one 19x19 board, two of 13x13 or four of 9x9. The boards
// alternate from cell to cell, and each has a zero after each row:
//
//   a b a b a b 0 0 a b a b a b 0 0 ...
//
// So boards need no row of zeros between them, and all of a thread's cells belong to one board.
//
// The strip holds two tensors, each as [plane][cell] in units of 16 bytes:
//
//   trunk   In fp16. Skips and 1x1 layers read it.
//   inner   In fp16, or in unsigned INT8. It first holds the input planes, and pools read it. In
//           INT8, so does every 3x3 layer.
//
// Three groups of four warps each convolve 128 cells. Three more warps run the pools and dense
// layers meanwhile, and one thread streams the weights.
#pragma once

#include <cstdint>

#include "backend/cuda/kernels/batch_io.h"

// X(name, channels, is_int8), the narrowest first. Two tensors of 128 channels do not fit in fp16.
// clang-format off
#define KIAI_TOWER_KERNELS(X)                           \
  X(tower_64, 64, false)  X(tower_int8_64, 64, true)    \
  X(tower_96, 96, false)  X(tower_int8_96, 96, true)    \
  X(tower_int8_128, 128, true)
// clang-format on

namespace kiai::backend::cuda::tower {

inline constexpr int kGroups = 3;
inline constexpr int kGroupCells = 128;  // Twice wgmma's M. A group has as many threads.
inline constexpr int kCells = kGroups * kGroupCells;
inline constexpr int kGuardCells = 48;  // Zeros between planes, for the taps that leave the board.
inline constexpr int kGuardedCells = kCells + kGuardCells;
inline constexpr int kMaxBoards = 4;
inline constexpr int kVectorThreads = 96;
inline constexpr int kThreads = kCells + kVectorThreads + 32;

inline constexpr int kMaxConvs = 64;
inline constexpr int kMaxVectorSteps = 48;
inline constexpr int kMaxSpatialOutputs = 4;  // As floats, they fill one unit.
inline constexpr int kOutputColumns = 8;      // wgmma's least N.
inline constexpr int kLargestByte = 255;

struct alignas(16) Unit {
  std::uint32_t words[4];
};

// Of each run of 16 channels, a thread computes 2q, 2q + 1, 2q + 8 and 2q + 9. INT8 tensors and
// the constants of each channel are stored in that order, so that those four lie together.
KIAI_HOST_DEVICE constexpr int place_of(int channel) {
  return channel / 16 * 16 + channel % 8 / 2 * 4 + channel / 8 % 2 * 2 + channel % 2;
}

struct Layout {
  int channels;
  bool is_int8;

  int trunk_cells = is_int8 ? kCells : kGuardedCells;
  int inner_planes = channels / (is_int8 ? 16 : 8);
  int inner_start = kGuardCells;
  int trunk_start = inner_start + inner_planes * kGuardedCells;
  int tensor_units = trunk_start + channels / 8 * trunk_cells;

  // Weights arrive as tiles of [depth][output channel], in units. A tile has one tap in INT8, or
  // half of one in fp16, and each wgmma takes two units of its depth.
  int tile_steps = channels / 32;
  int tile_units = 2 * tile_steps * channels;
  int ring_tiles = channels == 128 ? 4 : channels == 64 ? 12 : is_int8 ? 11 : 6;

  // A board's vectors are its pooled features and then two hidden layers.
  int hidden_start = 3 * channels;
};

// A convolution's result is relu(sum * scale + bias + skip). Times the factor, that is its INT8.
template <int Channels>
struct alignas(16) ConvConstants {
  float scales[Channels];
  float biases[Channels];
  std::uint16_t factors[Channels];  // In fp16.
};

template <class Tile, int Tiles>
struct RingMemory {
  Tile ring[Tiles];
  std::uint64_t tile_arrived[Tiles];
  std::uint64_t tile_consumed[Tiles];
};

template <int Channels, bool IsInt8>
struct SharedMemory {
  static constexpr int kPadding = 16;  // Puts the boards' rows into different banks.
  using Weights =
      RingMemory<Unit[Layout{Channels, IsInt8}.tile_units], Layout{Channels, IsInt8}.ring_tiles>;
  using Constants = RingMemory<ConvConstants<Channels>, 2>;

  Weights weights;
  alignas(128) Unit tensors[Layout{Channels, IsInt8}.tensor_units];
  Constants constants;
  // They include the bias of the convolution that reads them.
  float board_biases[kMaxBoards][Channels + kPadding];
  std::uint16_t vectors[kMaxBoards][5 * Channels + kPadding];  // In fp16.
};

// The last one gives the spatial outputs, and the others end in a ReLU.
struct ConvStep {
  enum class Input : std::uint8_t { kPlanes, kInner, kTrunk };

  Input input;
  std::uint8_t taps;
  std::uint8_t pieces;  // The tiles of each tap. One of the planes is 16 channels deep.
  bool adds_skip;
  bool has_board_bias;
  bool stores_trunk;
  bool stores_inner;
  bool is_pooled;
  bool awaits_vectors;  // It stores nothing until the vector steps before it have ended.
  std::uint16_t tile_units;
};

struct VectorStep {
  // All but the pool are dense layers, named by what they make.
  enum class Kind : std::uint8_t { kPool, kHidden, kBoardBias, kResult };

  Kind kind;
  bool relu;
  bool is_awaited;
  std::uint8_t depth_steps;  // Of 16 inputs.
  std::uint16_t input;       // Within a board's vectors.
  std::uint16_t output;
  std::uint16_t outputs;
  // Within Args::constants. A pool has the size of each channel's INT8 step. A dense layer has its
  // biases, and then mma's left operands as [outputs / 16][depth step][lane].
  std::uint32_t first_unit;
};

struct Args {
  BatchIo io;
  const Unit* constants;  // Each convolution's tiles and ConvConstants, then the vector steps'.
  int boards_per_block;   // 1, 2 or 4.
  int groups;             // That have cells.
  int spatial_outputs;
  int tap_offsets[9];
  int conv_count;
  int vector_step_count;
  ConvStep convs[kMaxConvs];
  VectorStep vector_steps[kMaxVectorSteps];
};

}  // namespace kiai::backend::cuda::tower
