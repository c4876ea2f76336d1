// The program and memory layout of the kernel that runs a whole net in shared memory (Hopper).
//
// A block has three groups of 128 threads that compute, and one that streams weights to them. Each
// computing group takes a strip of 200 cells, on which boards lie flattened, with a zero cell after
// each row and a zero row after each board:
//
//   a a a 0 a a a 0 a a a 0 0 0 0 0 b b b 0 b b b 0 ...
//
// A tensor is stored as [channel / 8][cell][8] in fp16. Each tap of a 3x3 convolution is then the
// same matrix at another start address, which an unswizzled wgmma descriptor can express. A vector
// is stored likewise, with one cell for each of up to 8 boards.
#pragma once

#include <cstdint>

#include "backend/cuda/kernels/batch_io.h"

namespace kiai::cuda::on_chip {

inline constexpr int kGroups = 3;
inline constexpr int kGroupThreads = 128;
inline constexpr int kThreads = (kGroups + 1) * kGroupThreads;

inline constexpr int kChannels = 64;   // wgmma's M: every layer computes this many.
inline constexpr int kCells = 200;     // wgmma's N for a spatial tensor: two 9x9 boards.
inline constexpr int kMaxBoards = 8;   // Its N for a vector.
inline constexpr int kDepthStep = 16;  // Its K.
inline constexpr int kMaxSteps = 64;

// Offsets and sizes below are in units of one cell of 8 channels.
inline constexpr int kUnitBytes = 16;

// One group's memory: two spatial tensors, each behind zeros for the taps above its first row,
// then three vectors, one vector of pooled features, and one channel of outputs in fp32.
inline constexpr int kSpatialSlots = 2;
inline constexpr int kVectorSlots = 3;
inline constexpr int kGuardUnits = 24;
inline constexpr int kSpatialUnits = kGuardUnits + kChannels / 8 * kCells;
inline constexpr int kVectorUnits = kChannels / 8 * kMaxBoards;
inline constexpr int kVectorsStart = kSpatialSlots * kSpatialUnits;
inline constexpr int kPooledStart = kVectorsStart + kVectorSlots * kVectorUnits;
inline constexpr int kOutputStart = kPooledStart + 3 * kVectorUnits;
inline constexpr int kGroupUnits = kOutputStart + 56;
static_assert((kGroupUnits - kOutputStart) * kUnitBytes >= kCells * sizeof(float));

// Weights arrive as tiles of [depth / 8][64 output channels][8], at most 64 deep.
inline constexpr int kDepthStepUnits = kDepthStep / 8 * kChannels;
inline constexpr int kTileDepthSteps = 4;
inline constexpr int kRingTiles = 6;

struct SharedMemory {
  struct alignas(kUnitBytes) Unit {
    std::uint32_t pairs[4];
  };

  Unit ring[kRingTiles][kTileDepthSteps * kDepthStepUnits];
  Unit groups[kGroups][kGroupUnits];
  std::uint64_t tile_arrived[kRingTiles];
  std::uint64_t tile_consumed[kRingTiles];
  std::uint32_t on_board[kCells / 2];  // 0xffff in each half whose cell is a point.
};
static_assert(sizeof(SharedMemory) <= 227 * 1024, "Hopper's limit for one block");

inline constexpr std::uint16_t kAbsent = 0xffff;

struct Step {
  enum class Kind : std::uint8_t { kConv, kDense, kMaxPool, kQuadraticPool };

  Kind kind;
  std::uint8_t tiles;  // One for each tap, or for each third of pooled features; 0 for a pool.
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
  const float* biases;  // [step][kChannels]
  int boards_per_group;
  int step_count;
  std::uint16_t planes;
  std::uint16_t globals;
  Step steps[kMaxSteps];
};

}  // namespace kiai::cuda::on_chip
