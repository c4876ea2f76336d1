// Muon (Jordan et al., 2024) for the tower's weights and AdamW (Loshchilov and Hutter, 2019) for
// everything else, or SGD for all. Both keep their momentum as a moving average of gradients, so a
// run may change from one to the other.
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

  // Overwrites the gradients, and returns the norm that they had. `step` counts from 0.
  at::Tensor update(const FlatTensors& parameters, const FlatTensors& gradients, std::int64_t step,
                    float rate_scale);
};

}  // namespace kiai::train
