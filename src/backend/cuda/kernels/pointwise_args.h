// Arguments of the kernel for what no convolution could absorb.
#pragma once

#include "backend/cuda/kernels/batch_io.h"
#include "backend/cuda/kernels/strip.h"

namespace kiai::backend::cuda::fused {

inline constexpr int kPointwiseCells = 32;
inline constexpr int kPointwiseThreads = 256;
inline constexpr int kPointwiseSharedBytes = kPointwiseThreads * sizeof(float);

// input * gate, or without a gate, activation(input * factor * scale + bias).
struct PointwiseArgs {
  Strip strip;
  const Unit* input;
  const Unit* gate;
  Unit* output;
  const float* scale;
  const float* bias;
  int channels;
  DeviceActivation activation;
  float exponent_factor;
  // The factor is 1 over each cell's root mean square, or else each board's own, or else 1.
  bool divides_by_rms;
  float epsilon;
  Vector board_factor;
};

}  // namespace kiai::backend::cuda::fused
