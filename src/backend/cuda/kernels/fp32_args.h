// Arguments of the kernels that redo, in fp32, the positions that overflow fp16.
//
// A tensor is a matrix with a row for each point of each board, or for each board if it is a
// vector. Nothing is padded, and weights lie as in the op list.
#pragma once

#include "backend/cuda/kernels/batch_io.h"

// clang-format off
#define KIAI_FP32_KERNELS(X)                                                           \
  X(fp32_receive) X(fp32_conv) X(fp32_pointwise) X(fp32_pool) X(fp32_rms_norm)         \
  X(fp32_attention) X(fp32_send)
// clang-format on

namespace kiai::backend::cuda::fp32 {

inline constexpr int kThreads = 256;  // In a block of every kernel.
inline constexpr int kWarps = kThreads / 32;

// A block of the convolution makes a square of rows and channels, in steps of this depth.
inline constexpr int kTileSide = 64;
inline constexpr int kTileDepth = 16;
inline constexpr int kTilePitch = kTileSide + 1;  // It spreads a column over the banks.
inline constexpr int kConvSharedBytes = 2 * kTileDepth * kTilePitch * sizeof(float);

// A thread takes a point.
struct ReceiveArgs {
  BatchIo io;
  int plane_count;
  float* planes;
  float* globals;
};

// As net::Conv. A vector has a board of 1x1.
struct ConvArgs {
  const float* input;
  const float* weights;
  const float* bias;
  const float* board_bias;  // May be null, as may `skip`.
  const float* skip;
  float* result;
  int rows;
  int width;
  int height;
  int side;
  int in_channels;
  int out_channels;
  DeviceActivation activation;
};

// activation(input * scale + bias) * other. `scale` with `bias`, or `other`, may be null. A thread
// takes an element.
struct PointwiseArgs {
  const float* input;
  const float* scale;
  const float* bias;
  const float* other;
  float* result;
  int elements;
  int channels;
  DeviceActivation activation;
};

// As net::Pool. A thread takes a channel of a board.
struct PoolArgs {
  BatchIo io;
  const float* input;
  float* result;
  int channels;
  bool takes_max;
};

// As net::RmsNorm. A warp takes a run of elements that share one mean.
struct RmsNormArgs {
  const float* input;
  const float* scale;
  const float* bias;
  float* result;
  int runs;
  int run_length;
  int channels;
  float epsilon;
  DeviceActivation activation;
};

// As net::Attention. A warp takes a query, and holds it and its shares in shared memory.
struct AttentionArgs {
  BatchIo io;
  const float* input;
  const float* rotations;  // The rotation_table, or null.
  float* result;
  int rotation_pitch;  // The points in a row of that table.
  int heads;
  int key_heads;
  int key_width;
  int value_width;
};

// Copies a tensor into the boards' output rows, from `offset` on. A thread takes an element.
struct SendArgs {
  BatchIo io;
  const float* input;
  int points;
  int channels;
  int offset;
};

}  // namespace kiai::backend::cuda::fp32
