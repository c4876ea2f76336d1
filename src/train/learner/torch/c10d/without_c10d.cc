// A team asks has_c10d() before it starts, so no group is ever formed.

#include "train/learner/torch/c10d/process_group.h"

namespace kiai::train {

bool has_c10d() { return false; }

bool has_nccl() { return false; }

std::unique_ptr<ProcessGroup> form_group(Membership /*member*/, std::span<Link> /*links*/,
                                         at::Device /*device*/) {
  throw Error("this LibTorch has no c10d");
}

}  // namespace kiai::train
