#include "train/learner/torch/averager.h"

#include <algorithm>
#include <cmath>

namespace kiai::train {

using Averaging = OptimizerParams::Averaging;

Averager::Averager(const OptimizerParams& params, const ParameterLayout& layout,
                   const net::TensorMap& state, at::Device device)
    : params_(params), published_(layout.load(state, "average", device)) {
  if (params.averaging != Averaging::kSwag) return;
  mean_ = layout.load(state, "swag-mean", device);
  variance_ = layout.load(state, "swag-variance", device);
}

bool Averager::follow(const FlatTensors& current, std::int64_t step, Random& random) {
  const c10::NoGradGuard no_grad;
  if (params_.averaging == Averaging::kEma) {
    // Early on, a slow decay would keep the average near the random start.
    const auto age = static_cast<double>(step);
    move_towards(current, 1 - std::min<double>(params_.average_decay, age / (age + 9)));
    return false;
  }

  const std::int64_t snapshots = (step + 1) / params_.snapshot_steps;
  if (snapshots == 0) move_towards(current, 1);
  if ((step + 1) % params_.snapshot_steps != 0) return false;
  const double share =
      1 / static_cast<double>(std::min<std::int64_t>(snapshots, params_.snapshots));
  if (params_.averaging == Averaging::kSwa) {
    move_towards(current, share);
  } else {
    fit_gaussian(current, share);
    publish_sample(random);
  }
  return published_[Parameter::kStatistics].defined();
}

void Averager::restart(const FlatTensors& current) {
  const c10::NoGradGuard no_grad;
  move_towards(current, 1);
}

void Averager::save(const ParameterLayout& layout, net::TensorMap& state) const {
  layout.save(published_, "average", state);
  layout.save(mean_, "swag-mean", state);
  layout.save(variance_, "swag-variance", state);
}

void Averager::move_towards(const FlatTensors& current, double share) {
  for (int group = 0; group < Parameter::kGroups; ++group) {
    if (current[group].defined()) published_[group].lerp_(current[group], share);
  }
}

void Averager::fit_gaussian(const FlatTensors& current, double share) {
  if (std::ssize(deviations_) == params_.snapshots) deviations_.pop_front();
  FlatTensors& deviation = deviations_.emplace_back();
  for (const auto group : kTrainedGroups) {
    if (!mean_[group].defined()) {
      mean_[group] = current[group].clone();
      variance_[group] = at::zeros_like(current[group]);
    }
    // Welford's update: the mean square less the squared mean would cancel in fp32.
    const at::Tensor change = current[group] - mean_[group];
    mean_[group].add_(change, share);
    variance_[group].addcmul_(change, change, share).mul_(1 - share);
    deviation[group] = current[group] - mean_[group];
  }
}

// mean + sqrt(scale variance) z + sqrt(scale / (K - 1)) D z', for the K deviations D.
void Averager::publish_sample(Random& random) {
  at::manual_seed(random.next());
  for (const auto group : kTrainedGroups) {
    published_[group] = at::addcmul(mean_[group], variance_[group].sqrt(),
                                    at::randn_like(mean_[group]), std::sqrt(params_.swag_scale));
  }
  if (deviations_.size() < 2) return;
  const double spread = std::sqrt(params_.swag_scale / static_cast<double>(deviations_.size() - 1));
  for (const FlatTensors& deviation : deviations_) {
    const double factor = spread * random.normal();
    for (const auto group : kTrainedGroups) published_[group].add_(deviation[group], factor);
  }
}

}  // namespace kiai::train
