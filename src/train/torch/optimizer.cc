#include "train/torch/optimizer.h"

#include <cmath>

namespace kiai {
namespace {

constexpr double kMomentum = 0.95;
constexpr double kVarianceDecay = 0.995;
constexpr double kAdamEpsilon = 1e-6;
constexpr double kAdamRateShare = 1.0 / 3;
constexpr double kAdamDecayShare = 0.1;
constexpr double kClipFactor = 3;

constexpr std::array kTrainedGroups{Parameter::kTower, Parameter::kWeights, Parameter::kOffsets};

// Stays on the device, so that a step never waits for it.
void clip_gradients(FlatTensors& parameters, at::Tensor& typical_norm) {
  std::vector<at::Tensor> norms;
  norms.reserve(kTrainedGroups.size());
  for (const auto group : kTrainedGroups) norms.push_back(parameters[group].grad().norm());
  const at::Tensor norm = at::stack(norms).norm().clamp_min(1e-3);
  if (!typical_norm.defined()) typical_norm = norm.clone();
  const at::Tensor clipped = at::minimum(norm, typical_norm * kClipFactor);
  typical_norm.lerp_(clipped, 0.05);
  const at::Tensor scale = clipped / norm;
  for (const auto group : kTrainedGroups) parameters[group].mutable_grad().mul_(scale);
}

// Pushes the singular values of each of a stack of wide matrices towards 1 (Newton-Schulz).
at::Tensor orthogonalize(const at::Tensor& matrices, at::ScalarType compute_type) {
  const at::Tensor norms = matrices.square().sum({1, 2}, /*keepdim=*/true).sqrt();
  at::Tensor x = (matrices / (norms + 1e-12)).to(compute_type);
  for (int i = 0; i < 5; ++i) {
    const at::Tensor gram = at::bmm(x, x.transpose(1, 2));
    x = at::baddbmm(x, at::baddbmm(gram, gram, gram, -4.775, 2.0315), x, 3.4445);
  }
  return x;
}

}  // namespace

void Optimizer::update(FlatTensors& parameters, std::int64_t step, float rate_scale) {
  const c10::NoGradGuard no_grad;
  clip_gradients(parameters, typical_norm);
  const double rate = params.learning_rate * rate_scale;
  const auto count = static_cast<double>(step + 1);

  for (const auto group : kTrainedGroups) {
    at::Tensor& values = parameters[group];
    const at::Tensor gradient = std::exchange(values.mutable_grad(), at::Tensor());
    momentum[group].lerp_(gradient, 1 - kMomentum);

    if (group == Parameter::kTower) {
      const std::int64_t columns = 9 * channels;
      const at::Tensor nesterov = gradient.lerp(momentum[group], kMomentum);
      values.mul_(1 - rate * params.weight_decay);
      // The factor gives the update the size of a typical AdamW one.
      values.sub_(orthogonalize(nesterov.view({-1, channels, columns}), compute_type).view(-1),
                  rate * 0.2 * std::sqrt(columns));
    } else {
      const double adam_rate = rate * kAdamRateShare;
      variance[group].lerp_(gradient.square(), 1 - kVarianceDecay);
      if (group == Parameter::kWeights) {
        values.mul_(1 - adam_rate * params.weight_decay * kAdamDecayShare);
      }
      const at::Tensor spread =
          (variance[group] / (1 - std::pow(kVarianceDecay, count))).sqrt_().add_(kAdamEpsilon);
      values.addcdiv_(momentum[group], spread, -adam_rate / (1 - std::pow(kMomentum, count)));
    }
  }
}

}  // namespace kiai
