// Muon for the tower's convolutions and AdamW for everything else, or SGD for all. Both keep their
// momentum as a moving average of gradients, so a run may change from one to the other.
#pragma once

#include "train/learner/torch/flat_parameters.h"
#include "train/recipe/optimizer_params.h"

namespace kiai::train {

struct Optimizer {
  OptimizerParams params;
  std::vector<MatrixStack> tower;
  at::ScalarType compute_type;
  FlatTensors momentum;
  FlatTensors variance;
  at::Tensor typical_norm;  // Of recent gradients.

  // Spoils the gradients. `step` counts from 0.
  void update(const FlatTensors& parameters, const FlatTensors& gradients, std::int64_t step,
              float rate_scale);
};

}  // namespace kiai::train
