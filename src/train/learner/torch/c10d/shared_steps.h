// A step that several trainers share. The leader broadcasts its weights and scatters the batch's
// rows, and all reduce their sums to it. Only the leader then updates anything, so no two trainers
// can drift apart, and a step that fails can simply be repeated.
#pragma once

#include "train/learner/torch/backprop.h"
#include "train/learner/torch/c10d/process_group.h"

namespace kiai::train {

class Leader {
 public:
  // `team` is null for a trainer that works alone.
  Leader(Team* team, Backprop& backprop, int accumulation)
      : team_(team), backprop_(backprop), accumulation_(accumulation) {}

  // Over the whole batch, whoever fails meanwhile. Also says how the batch was cut.
  std::pair<StepSums, BatchParts> sum(const TrainingBatch& batch);

 private:
  void regroup(at::Device device);
  StepSums share(const TrainingBatch& batch, const BatchParts& parts);

  Team* team_;
  Backprop& backprop_;
  int accumulation_;
  std::unique_ptr<ProcessGroup> group_;
};

// An assistant's side. It ends only by throwing.
void follow_leader(Link& link, const LearnerConfig& config, const at::TensorOptions& compute);

}  // namespace kiai::train
