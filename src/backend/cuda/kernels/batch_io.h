// What the host and every kernel agree on about a batch.
#pragma once

#include <cstdint>

#ifdef __CUDACC__
#define KIAI_HOST_DEVICE __host__ __device__
#else
#define KIAI_HOST_DEVICE
#endif

namespace kiai::backend::cuda {

// Mirrors net::Activation, whose header is not for device code.
enum class DeviceActivation : std::uint8_t { kIdentity, kRelu, kMish, kSilu, kSigmoid };

// For values that are `scale` times their true size: exp(true value) = exp2(value * this).
KIAI_HOST_DEVICE constexpr float exponent_factor(float scale) { return 1.442695041F / scale; }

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
