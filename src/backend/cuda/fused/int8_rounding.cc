#include "backend/cuda/fused/int8_rounding.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace kiai::backend::cuda::fused {
namespace {

constexpr float kMostSteps = 127;

}  // namespace

float int8_step_of(std::span<const float> weights) {
  float size = 1e-20F;
  for (const float weight : weights) size = std::max(size, std::fabs(weight));
  return size / kMostSteps;
}

// Each weight takes its share of the change that would minimise
// shift^2 + kCostOfChange * the sum of the squared changes of the weights that are left.
std::vector<std::int8_t> round_to_int8(std::span<const float> weights, float step,
                                       std::span<const float> input_means) {
  constexpr double kCostOfChange = 0.1;
  double squares_left =
      std::inner_product(input_means.begin(), input_means.end(), input_means.begin(), 0.0);
  double shift = 0;
  std::vector<std::int8_t> rounded(weights.size());
  for (std::size_t i = 0; i < weights.size(); ++i) {
    const double exact = weights[i] / step;
    const float mean = input_means[i];
    const double wanted = exact - shift * (mean / (squares_left + kCostOfChange));
    rounded[i] =
        static_cast<std::int8_t>(std::lrint(std::clamp<double>(wanted, -kMostSteps, kMostSteps)));
    shift += (rounded[i] - exact) * mean;
    squares_left -= mean * mean;
  }
  return rounded;
}

}  // namespace kiai::backend::cuda::fused
