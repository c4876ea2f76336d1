// Operations of plain_ops.h on the kernels of train/learner/cuda, with their gradients. They
// compute in fp32 and store in bf16.
#pragma once

#include "train/learner/torch/fused_conv.h"
#include "train/learner/torch/plain_ops.h"

namespace kiai::train {

// Whether the kernels take this spatial tensor.
bool can_fuse(const at::Tensor& x);

struct EndedLayer {
  at::Tensor output;
  Convolved next;  // The output, convolved with `next_weight`.
};

// The norm must have a bias. Uses the batch's statistics, and gives them the share `momentum` of
// the running ones.
//
// `next_weight` is undefined, or one for which has_fused_conv holds. Then both layers must have a
// batch norm, and `next` must come here in its turn.
EndedLayer fused_layer_end(const Convolved& x, const LayerEnd& end, const Boards& boards,
                           double momentum, const at::Tensor& next_weight = {});

at::Tensor fused_pool(const at::Tensor& x, const Boards& boards);

}  // namespace kiai::train
