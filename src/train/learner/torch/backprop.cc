#include "train/learner/torch/backprop.h"

#include <algorithm>
#include <cmath>

#include "base/numeric.h"
#include "train/learner/cuda/step_kernels.h"

namespace kiai::train {
namespace {

void add_share(at::Tensor& sum, const at::Tensor& term, double share) {
  sum = sum.defined() ? sum.add_(term, share) : term * share;
}

}  // namespace

BatchParts BatchParts::of(std::int64_t rows, int accumulation, int trainers) {
  const int wanted = ceil_div(accumulation, trainers) * trainers;
  return {rows, ceil_div(rows, ceil_div<std::int64_t>(rows, wanted)), trainers};
}

std::int64_t BatchParts::block_rows() const {
  return ceil_div(rows * ceil_div(count, trainers), count);
}

std::int64_t BatchParts::block_start(std::int64_t rank) const {
  return std::min(first_row(first_part(rank)), rows - block_rows());
}

Backprop::Backprop(const LearnerConfig& config, const net::TensorMap& state,
                   const at::TensorOptions& compute)
    : compute_type_(compute.dtype().toScalarType()),
      globals_(config.layout.globals),
      // The kernels work in bf16. A card without it would lose more on converting than they save.
      uses_kernels_(config.is_fused && step::has_kernels() &&
                    (compute_type_ == at::kBFloat16 || !config.on_gpu)),
      is_recorded_(config.is_fused && config.on_gpu),
      model_(config.shape, net::build_model(config.shape, config.size, config.layout.auxiliary),
             compute.device()),
      loss_function_(config.layout, compute.device()),
      layout_(list_parameters(config.shape, model_.model())),
      weights_(layout_.load(state, "current", compute.device())) {
  for (const auto group : kTrainedGroups) weights_[group].requires_grad_();
}

ModelOutputs Backprop::run(const FlatTensors& weights, const TrainingBatch& batch,
                           Pass pass) const {
  return model_.run(layout_.split(weights, compute_type_), batch.planes,
                    batch.scalars.narrow(1, 0, globals_), batch.boards, pass);
}

std::vector<at::Tensor> Backprop::differentiate(const TrainingBatch& batch) {
  const at::Tensor losses = loss_function_(
      run(weights_, batch, {.kind = Pass::Kind::kTrain, .is_fused = uses_kernels_}), batch);
  losses[0].backward();
  const c10::NoGradGuard no_grad;
  std::vector<at::Tensor> results(kTrainedGroups.size());
  for (const auto group : kTrainedGroups) std::swap(results[group], weights_[group].mutable_grad());
  results.push_back(losses.detach());
  return results;
}

StepSums Backprop::sum(const BatchParts& parts, int rank, const TrainingBatch& block,
                       std::int64_t first_row) {
  const at::Tensor& statistics = weights_[Parameter::kStatistics];
  const at::Tensor before =
      parts.count > 1 && statistics.defined() ? statistics.clone() : at::Tensor();
  StepSums sums;
  for (std::int64_t i = parts.first_part(rank); i < parts.first_part(rank + 1); ++i) {
    const TrainingBatch part =
        block.slice(parts.first_row(i) - first_row, parts.first_row(i + 1) - first_row);
    const std::vector<at::Tensor> results =
        is_recorded_ ? recordings_.run(part.tensors()) : differentiate(part);
    const double share = static_cast<double>(part.rows()) / static_cast<double>(parts.rows);
    for (const auto group : kTrainedGroups) add_share(sums.changes[group], results[group], share);
    add_share(sums.losses, results.back(), share);
    if (!before.defined()) continue;
    // With these shares, the changes add up to a moving average over the parts in their order.
    add_share(sums.changes[Parameter::kStatistics], statistics - before,
              std::pow(1 - Pass{}.momentum, parts.count - 1 - i));
    statistics.copy_(before);
  }
  return sums;
}

at::Tensor Backprop::joined_weights() const {
  std::vector<at::Tensor> groups;
  for (const at::Tensor& group : weights_) {
    if (group.defined()) groups.push_back(group.detach());
  }
  return at::cat(groups);
}

void Backprop::set_weights(const at::Tensor& joined) {
  const c10::NoGradGuard no_grad;
  const FlatTensors groups = split(joined).changes;
  for (int group = 0; group < Parameter::kGroups; ++group) {
    if (groups[group].defined()) weights_[group].copy_(groups[group]);
  }
}

at::Tensor Backprop::join(const StepSums& sums) const {
  std::vector<at::Tensor> pieces;
  const auto add = [&](const at::Tensor& sum, std::int64_t length) {
    pieces.push_back(sum.defined() ? sum : at::zeros({length}, weights_.front().options()));
  };
  for (int group = 0; group < Parameter::kGroups; ++group) {
    if (weights_[group].defined()) add(sums.changes[group], weights_[group].numel());
  }
  add(sums.losses, loss_function_.size());
  return at::cat(pieces);
}

StepSums Backprop::split(const at::Tensor& joined) const {
  StepSums sums;
  std::int64_t next = 0;
  for (int group = 0; group < Parameter::kGroups; ++group) {
    if (!weights_[group].defined()) continue;
    sums.changes[group] = joined.narrow(0, next, weights_[group].numel());
    next += weights_[group].numel();
  }
  sums.losses = joined.slice(0, next);
  return sums;
}

}  // namespace kiai::train
