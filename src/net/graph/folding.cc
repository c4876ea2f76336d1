#include "net/graph/folding.h"

#include <cmath>

#include "base/error.h"

namespace kiai::net {

Affine batch_norm(std::span<const float> mean, std::span<const float> variance, double epsilon) {
  Affine norm;
  for (std::size_t channel = 0; channel < mean.size(); ++channel) {
    if (variance[channel] + epsilon <= 0) throw Error("a variance is negative");
    const auto scale = static_cast<float>(1 / std::sqrt(variance[channel] + epsilon));
    norm.scale.push_back(scale);
    norm.bias.push_back(-mean[channel] * scale);
  }
  return norm;
}

void scale_outputs(Conv& conv, std::span<const float> scale) {
  const std::size_t depth = conv.weights.size() / scale.size();
  for (std::size_t out = 0; out < scale.size(); ++out) {
    const float factor = scale[out];
    for (float& weight : std::span(conv.weights).subspan(out * depth, depth)) weight *= factor;
    conv.bias[out] *= factor;
  }
}

Conv fold(Conv conv, const Affine& norm) {
  scale_outputs(conv, norm.scale);
  for (std::size_t out = 0; out < conv.bias.size(); ++out) conv.bias[out] += norm.bias[out];
  conv.activation = norm.activation;
  return conv;
}

}  // namespace kiai::net
