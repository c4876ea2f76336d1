// The collective operations of a team of trainers. without_c10d.cc stands in for a LibTorch that
// lacks them.
#pragma once

#include <memory>
#include <span>

#include "train/learner/torch/aten.h"
#include "train/team/link.h"

namespace kiai::train {

// All members make the same calls, with tensors of the same sizes on their own devices. Rank 0 is
// the leader. Each call returns once it is done, and throws TeamError if it cannot be.
class ProcessGroup {
 public:
  virtual ~ProcessGroup() = default;

  // The leader's `values`.
  virtual at::Tensor broadcast(const at::Tensor& values) = 0;
  // This member's one of the leader's `blocks`, which is `like` that. Others give no blocks.
  virtual at::Tensor scatter(const std::vector<at::Tensor>& blocks, const at::Tensor& like) = 0;
  // For the leader, the sum over all members. May overwrite `values`.
  virtual at::Tensor reduce(const at::Tensor& values) = 0;
};

struct Membership {
  int rank;
  int size;
  bool uses_nccl;  // Or else Gloo.
};

bool has_c10d();
bool has_nccl();

// The leader gives its links to all the others, and they give theirs to it. The links must stay in
// place for as long as the group is used.
std::unique_ptr<ProcessGroup> form_group(Membership member, std::span<Link> links,
                                         at::Device device);

}  // namespace kiai::train
