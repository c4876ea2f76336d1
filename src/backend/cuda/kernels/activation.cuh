// The activations, which keep a NaN so that an overflow reaches the outputs.
#pragma once

#include "backend/cuda/kernels/batch_io.h"
#include "backend/cuda/kernels/lanes.cuh"

namespace kiai::backend::cuda {

// `exponent_factor` is that of the values' scale, which the results keep. A sigmoid needs a scale
// of 1, and `HasSigmoid`, which costs a large tile registers that it does not have.
template <bool HasSigmoid = true, int N>
__device__ void activate(DeviceActivation activation, float (&values)[N], float exponent_factor) {
  if (activation == DeviceActivation::kIdentity) return;
  if (activation == DeviceActivation::kRelu) {
#pragma unroll
    for (int i = 0; i < N; ++i) values[i] = ptx::relu(values[i]);
    return;
  }
  // With e = exp(x), Mish's gate is e (e + 2) / (e (e + 2) + 2) and SiLU's is e / (e + 1). Both are
  // 1 to within rounding long before that overflows.
  const float square = activation == DeviceActivation::kMish ? 1 : 0;
  const float constant = square + 1;
  // A sigmoid is SiLU's gate alone. A loop of its own would make every convolution a sixth larger.
  [[maybe_unused]] const float slope = activation == DeviceActivation::kSigmoid ? 0 : 1;
#pragma unroll
  for (int i = 0; i < N; ++i) {
    const float e = exp2f(fminf(values[i] * exponent_factor, 30));
    const float top = e * fmaf(square, e, constant);
    if constexpr (HasSigmoid) values[i] = fmaf(values[i], slope, 1 - slope);
    values[i] *= __fdividef(top, top + constant);
  }
}

}  // namespace kiai::backend::cuda
