// The program of the kernel that gives each board a block. It does everything that starts or ends
// in a vector. Most steps are small, so one launch runs as many as follow each other. A step
// that is launched alone may spread each board over several blocks.
#pragma once

#include "backend/cuda/kernels/batch_io.h"
#include "backend/cuda/kernels/strip.h"

namespace kiai::backend::cuda::fused {

inline constexpr int kMaxBoardSteps = 12;
inline constexpr int kMaxBoardThreads = 1024;
inline constexpr int kBoardSharedBytes = kMaxBoardThreads / 32 * sizeof(float);

// Vectors are named by their offset in a board's row, which starts with the net's outputs.
inline constexpr int kNoVector = -1;

struct BoardStep {
  enum class Kind : std::uint8_t {
    kReceive,  // The inputs: `spatial` gets the planes and `output` the globals.
    kSend,     // The outputs.
    kMaxPool,
    kQuadraticPool,
    kFlatten,
    kInverseRms,  // One number, over the whole board.
    kDense,
    kAffine,
    kMultiply,  // By `skip`.
  };

  Kind kind;
  DeviceActivation activation = DeviceActivation::kIdentity;
  int channels = 0;  // Of the input.
  int outputs = 0;   // Of a dense layer.
  int input = kNoVector;
  int skip = kNoVector;
  int board_bias = kNoVector;
  int output = kNoVector;
  int result = kNoVector;  // Where a dense layer also writes.
  float epsilon = 0;
  Unit* spatial = nullptr;
  const Unit* weights = nullptr;  // [output][padded input / 8]
  const float* scale = nullptr;
  const float* bias = nullptr;
};

struct BoardArgs {
  BatchIo io;
  Strip strip;
  Strip input_strip;
  Vector rows;
  float scale;  // See Schedule.
  int step_count;
  BoardStep steps[kMaxBoardSteps];
};

}  // namespace kiai::backend::cuda::fused
