// What the host and every kernel agree on about a batch.
#pragma once

#include <cstdint>

namespace kiai::backend::cuda {

// Mirrors net::Activation, whose header is not for device code.
enum class DeviceActivation : std::uint8_t { kIdentity, kRelu, kMish, kSilu, kSigmoid };

// The pointers are to pinned host memory.
struct BatchIo {
  const std::uint32_t* points;
  const float* globals;
  float* outputs;
  int boards;
  int width;
  int height;
  int global_count;
  int output_floats;  // For each board.
  float pool_size_factor;
  float pool_quadratic_factor;
};

}  // namespace kiai::backend::cuda
