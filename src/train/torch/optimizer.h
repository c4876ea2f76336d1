// Muon for the tower's convolutions, AdamW for everything else.
#pragma once

#include "train/learner.h"
#include "train/torch/flat_parameters.h"

namespace kiai {

struct Optimizer {
  OptimizerParams params;
  int channels;
  at::ScalarType compute_type;
  FlatTensors momentum;
  FlatTensors variance;
  at::Tensor typical_norm;  // Of recent gradients.

  // Applies and clears the gradients of `parameters`. `step` counts from 0.
  void update(FlatTensors& parameters, std::int64_t step, float rate_scale);
};

}  // namespace kiai
