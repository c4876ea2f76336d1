#include "train/learner/torch/optimizer.h"

#include <algorithm>
#include <cmath>
#include <span>

namespace kiai::train {
namespace {

constexpr double kMomentum = 0.95;
constexpr double kVarianceDecay = 0.995;
constexpr double kAdamEpsilon = 1e-6;
constexpr double kAdamRateShare = 1.0 / 3;
constexpr double kAdamDecayShare = 0.1;
constexpr double kSgdMomentum = 0.9;
constexpr double kSgdDecayShare = 1e-3;
constexpr double kClipFactor = 3;

// Limits the gradient to a multiple of its recent norm. All of it stays on the device, so that a
// step never waits. Returns the norm before that.
at::Tensor clip_gradients(const FlatTensors& gradients, at::Tensor& typical_norm) {
  std::vector<at::Tensor> norms;
  norms.reserve(kTrainedGroups.size());
  for (const auto group : kTrainedGroups) norms.push_back(gradients[group].norm());
  at::Tensor norm = at::stack(norms).norm().clamp_min(1e-3);
  if (!typical_norm.defined()) typical_norm = norm.clone();
  const at::Tensor clipped = at::minimum(norm, typical_norm * kClipFactor);
  typical_norm.lerp_(clipped, 0.05);
  const at::Tensor scale = clipped / norm;
  for (const auto group : kTrainedGroups) gradients[group].mul_(scale);
  return norm;
}

// Pushes the singular values of each of a stack of matrices towards 1 (Newton-Schulz).
at::Tensor orthogonalize(const at::Tensor& matrices, at::ScalarType compute_type) {
  const at::Tensor norms = matrices.square().sum({1, 2}, /*keepdim=*/true).sqrt();
  at::Tensor x = (matrices / (norms + 1e-12)).to(compute_type);
  for (int i = 0; i < 5; ++i) {
    const at::Tensor gram = at::bmm(x, x.transpose(1, 2));
    x = at::baddbmm(x, at::baddbmm(gram, gram, gram, -4.775, 2.0315), x, 3.4445);
  }
  return x;
}

// One group's share of a step.
struct GroupUpdate {
  const at::Tensor& values;
  const at::Tensor& gradient;
  const at::Tensor& momentum;
  double rate;
  double weight_decay;

  void muon(std::span<const MatrixStack> stacks, at::ScalarType compute_type) const {
    momentum.lerp_(gradient, 1 - kMomentum);
    const at::Tensor nesterov = gradient.lerp(momentum, kMomentum);
    values.mul_(1 - rate * weight_decay);
    std::int64_t first = 0;
    for (const auto [count, rows, columns] : stacks) {
      const std::int64_t length = count * rows * columns;
      const at::Tensor matrices = nesterov.narrow(0, first, length).view({count, rows, columns});
      // The factor gives the update the size of a typical AdamW one.
      values.narrow(0, first, length)
          .sub_(orthogonalize(matrices, compute_type).view(-1),
                rate * 0.2 * std::sqrt(std::max(rows, columns)));
      first += length;
    }
  }

  void adam_w(const at::Tensor& variance, std::int64_t step) const {
    const auto count = static_cast<double>(step + 1);
    const double adam_rate = rate * kAdamRateShare;
    momentum.lerp_(gradient, 1 - kMomentum);
    variance.lerp_(gradient.square(), 1 - kVarianceDecay);
    if (weight_decay > 0) values.mul_(1 - adam_rate * weight_decay * kAdamDecayShare);
    const at::Tensor spread =
        (variance / (1 - std::pow(kVarianceDecay, count))).sqrt_().add_(kAdamEpsilon);
    values.addcdiv_(momentum, spread, -adam_rate / (1 - std::pow(kMomentum, count)));
  }

  // With Nesterov's momentum, and the decay as part of the gradient.
  void sgd() const {
    gradient.add_(values, weight_decay * kSgdDecayShare);
    momentum.lerp_(gradient, 1 - kSgdMomentum);
    values.sub_(gradient.add_(momentum, kSgdMomentum / (1 - kSgdMomentum)), rate);
  }
};

}  // namespace

at::Tensor Optimizer::update(const FlatTensors& parameters, const FlatTensors& gradients,
                             std::int64_t step, float rate_scale) {
  const c10::NoGradGuard no_grad;
  at::Tensor norm = clip_gradients(gradients, typical_norm);
  for (const auto group : kTrainedGroups) {
    const GroupUpdate update{
        .values = parameters[group],
        .gradient = gradients[group],
        .momentum = momentum[group],
        .rate = params.learning_rate * rate_scale,
        .weight_decay = group == Parameter::kOffsets ? 0 : params.weight_decay};
    if (params.method == OptimizerParams::Method::kSgd) {
      update.sgd();
    } else if (group == Parameter::kTower) {
      update.muon(tower, compute_type);
    } else {
      update.adam_w(variance[group], step);
    }
  }
  return norm;
}

}  // namespace kiai::train
