// Arguments and tile sizes of the layer-by-layer kernels.
//
// A tensor is a matrix of fp16 with one row for each point of each board (or for each board, if it
// is a vector). Rows are padded with zeros to a multiple of kChannelStep channels.
#pragma once

#include <cstdint>

#include "backend/cuda/kernels/batch_io.h"

namespace kiai::cuda::layered {

inline constexpr int kChannelStep = 32;
inline constexpr int kTileRows = 128;
inline constexpr int kTileChannels = 64;
inline constexpr int kThreads = 128;

struct Matrix {
  std::uint16_t* data;  // Null for an absent operand.
  int stride;
};

struct InputArgs {
  BatchIo io;
  Matrix planes;
  Matrix globals;
};

struct ConvArgs {
  Matrix input;
  Matrix output;
  const std::uint16_t* skip;
  const std::uint16_t* board_bias;
  // B fragments in the order that lanes load them:
  // [out / 32][in / 32][tap][out % 32 / 8][lane][8 halves].
  const std::uint16_t* weights;
  const float* bias;
  int rows;
  int width;  // 1 x 1 for a vector.
  int height;
  int kernel;
  DeviceActivation activation;
  // If not null, the first `result_channels` also go here in fp32, as [board][channel][point].
  float* results;
  int result_channels;
  int result_stride;
};

struct AffineArgs {
  Matrix input;
  Matrix output;
  const float* scale;
  const float* bias;
  int rows;
  DeviceActivation activation;
};

struct PoolArgs {
  Matrix input;
  Matrix output;
  int channels;
  int area;
  float size_factor;
  float quadratic_factor;
  bool third_is_max;
};

}  // namespace kiai::cuda::layered
