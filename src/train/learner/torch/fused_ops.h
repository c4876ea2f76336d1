// Two operations of plain_ops.h on the kernels of train/learner/cuda, with their gradients. They
// compute in fp32 and store in bf16.
#pragma once

#include "train/learner/torch/plain_ops.h"

namespace kiai::train {

// Whether the kernels take this spatial tensor.
bool can_fuse(const at::Tensor& x);

// The norm must have a bias. Uses the batch's statistics, and gives them the share `momentum` of
// the running ones.
at::Tensor fused_layer_end(const at::Tensor& x, const LayerEnd& end, const Boards& boards,
                           double momentum);

at::Tensor fused_pool(const at::Tensor& x, const Boards& boards);

}  // namespace kiai::train
