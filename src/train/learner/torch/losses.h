// The losses of data/replay/targets.h.
#pragma once

#include <map>
#include <vector>

#include "train/learner/torch/device_window.h"
#include "train/learner/torch/torch_model.h"

namespace kiai::train {

// A target has one term, or one for each of its distributions. Cross-entropies of one shape are
// computed together, since a small net's step is bound by its number of kernels.
class LossFunction {
 public:
  LossFunction(const data::RowLayout& layout, at::Device device);

  // Of the tensors below.
  std::int64_t size() const { return 1 + std::ssize(term_targets_); }

  // The weighted sum, and then each term; all are means over the batch. It copies nothing from the
  // host and never waits for the device, so that it can be recorded.
  at::Tensor operator()(const ModelOutputs& outputs, const TrainingBatch& batch) const;

  // The mean over the batch, in nats.
  at::Tensor policy_entropy(const ModelOutputs& outputs, const TrainingBatch& batch) const;

  // Reads such a tensor on the CPU.
  Losses named(const at::Tensor& values) const;

 private:
  // One target's outputs. What it does not have is undefined.
  struct Head {
    at::Tensor spatial;  // [batch][point]
    at::Tensor vector;   // [batch][output]
  };
  using Heads = std::vector<Head>;
  using Indices = std::vector<std::size_t>;

  Heads split(const ModelOutputs& outputs) const;
  // [batch][move target][move]
  at::Tensor move_logits(const Heads& heads, const Boards& boards) const;
  at::Tensor move_terms(const Heads& heads, const TrainingBatch& batch) const;
  at::Tensor class_terms(int classes, const Heads& heads, const TrainingBatch& batch) const;
  at::Tensor error_term(std::size_t index, const Heads& heads, const TrainingBatch& batch) const;
  static at::Tensor single_term(const data::PlacedTarget& target, const Head& head,
                                const TrainingBatch& batch);

  std::vector<data::PlacedTarget> targets_;
  // The terms come in the order of these three.
  Indices move_targets_;
  std::map<int, Indices> targets_by_classes_;
  Indices single_targets_;

  Indices term_targets_;
  at::Tensor term_weights_;
  at::Tensor move_powers_;  // [move target][1]
};

}  // namespace kiai::train
