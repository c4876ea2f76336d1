// The learner on LibTorch 1.13 or later. Only this folder sees Torch, and it leaves fmt alone,
// because PyTorch ships another version of those headers.
#pragma once

#include <memory>

#include "train/learner/learner.h"

namespace kiai::train {

std::unique_ptr<LearnerFactory> make_torch_learner_factory();

}  // namespace kiai::train
