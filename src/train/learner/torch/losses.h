#pragma once

#include "train/learner/torch/device_window.h"
#include "train/learner/torch/model.h"

namespace kiai::train {

// Means over the batch.
struct LossTerms {
  at::Tensor total;
  at::Tensor policy;
  at::Tensor value;
};

LossTerms compute_losses(const ModelOutputs& outputs, const TrainingBatch& batch,
                         net::NetShape::Family family, const TargetParams& targets);

}  // namespace kiai::train
