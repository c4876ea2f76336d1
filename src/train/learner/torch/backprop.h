// The forward and backward passes of a step, or of one trainer's share of it.
#pragma once

#include "train/learner/torch/losses.h"
#include "train/learner/torch/recordings.h"

namespace kiai::train {

// A batch is cut into parts, each of which is normalised alone. What a part gives does not depend
// on who computes it, nor on the parts before it.
struct BatchParts {
  std::int64_t rows;
  std::int64_t count;
  std::int64_t trainers;

  // At least `accumulation` of them, and as many for each trainer, as far as the rows allow.
  static BatchParts of(std::int64_t rows, int accumulation, int trainers);

  std::int64_t first_row(std::int64_t part) const { return rows * part / count; }
  std::int64_t first_part(std::int64_t rank) const { return count * rank / trainers; }

  // Each trainer is sent a block of equally many rows, which holds its parts.
  std::int64_t block_rows() const;
  std::int64_t block_start(std::int64_t rank) const;
};

// What some parts add to their step.
struct StepSums {
  // The gradient of each trained group, and the change of the statistics. What is undefined is 0.
  FlatTensors changes;
  at::Tensor losses;
};

class Backprop {
 public:
  Backprop(const LearnerConfig& config, const net::TensorMap& state,
           const at::TensorOptions& compute);
  Backprop(const Backprop&) = delete;
  Backprop& operator=(const Backprop&) = delete;

  const TorchModel& model() const { return model_; }
  const LossFunction& loss_function() const { return loss_function_; }
  const ParameterLayout& layout() const { return layout_; }
  // To be changed only in place, since recordings point to them.
  const FlatTensors& weights() const { return weights_; }

  ModelOutputs run(const FlatTensors& weights, const TrainingBatch& batch, Pass pass) const;

  // Over the parts of trainer `rank`. `block` has the batch's rows from `first_row` on. A batch of
  // one part moves the statistics at once; any other leaves them alone.
  StepSums sum(const BatchParts& parts, int rank, const TrainingBatch& block,
               std::int64_t first_row = 0);

  // Weights and sums each travel between trainers as one tensor.
  at::Tensor joined_weights() const;
  void set_weights(const at::Tensor& joined);
  at::Tensor join(const StepSums& sums) const;
  StepSums split(const at::Tensor& joined) const;

 private:
  // The gradient of each trained group, and then the losses.
  std::vector<at::Tensor> differentiate(const TrainingBatch& batch);

  at::ScalarType compute_type_;
  int globals_;
  bool uses_kernels_;
  bool is_recorded_;
  TorchModel model_;
  LossFunction loss_function_;
  ParameterLayout layout_;
  FlatTensors weights_;
  Recordings recordings_{
      [this](const auto& tensors) { return differentiate(TrainingBatch::of(tensors)); }};
};

}  // namespace kiai::train
