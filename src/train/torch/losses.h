#pragma once

#include "train/torch/device_window.h"
#include "train/torch/model.h"

namespace kiai {

// Means over the batch.
struct LossTerms {
  at::Tensor total;
  at::Tensor policy;
  at::Tensor value;
};

LossTerms compute_losses(const ModelOutputs& outputs, const TrainingBatch& batch,
                         NetShape::Family family, const TargetParams& targets);

}  // namespace kiai
