#include "mcts/root/noise.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/numeric.h"

namespace kiai::mcts {
namespace {

constexpr float kLeastPrior = 1e-20F;
constexpr float kPriorCap = 0.01F;

// Marsaglia and Tsang's method. It gives the logarithm, since with a small `shape` most draws are
// too small for a float.
float draw_log_gamma(float shape, Random& random) {
  const float d = shape + 2.0F / 3;
  for (;;) {
    const float x = random.normal();
    const float root = 1 + x / std::sqrt(9 * d);
    if (root <= 0) continue;
    const float v = root * root * root;
    if (-random.exponential() < x * x / 2 + d * (1 - v + std::log(v))) {
      // That is a draw for `shape` + 1, which U^(1 / shape) turns into one for `shape`.
      return std::log(d * v) - random.exponential() / shape;
    }
  }
}

}  // namespace

void share_out_concentration(std::span<const float> priors, float total, bool is_shaped,
                             std::span<float> concentrations) {
  const auto count = static_cast<float>(priors.size());
  const auto sum = [&] {
    return std::accumulate(concentrations.begin(), concentrations.end(), 0.0);
  };
  if (is_shaped) {
    std::ranges::transform(priors, concentrations.begin(), [](float prior) {
      return std::log(std::clamp(prior, kLeastPrior, kPriorCap));
    });
    const auto mean = static_cast<float>(sum() / count);
    for (float& excess : concentrations) excess = std::max(excess - mean, 0.0F);
    if (const auto all = static_cast<float>(sum()); all > 0) {
      for (float& excess : concentrations) excess = total * (1 / count + excess / all) / 2;
      return;
    }
  }
  std::ranges::fill(concentrations, total / count);
}

void draw_dirichlet(std::span<float> values, Random& random) {
  for (float& value : values) value = draw_log_gamma(value, random);
  softmax(values);
}

void RootNoise::add_to(Tree& tree, const SearchParams& params, Random& random) {
  tree.list_root_moves(moves_);
  const std::size_t count = moves_.size();
  actions_.resize(count);
  priors_.resize(count);
  noise_.resize(count);
  edges_.resize(count);
  std::ranges::transform(moves_, actions_.begin(), &RootMove::action);
  std::ranges::transform(moves_, priors_.begin(), &RootMove::logit);
  softmax(priors_);

  share_out_concentration(priors_, params.noise_concentration, params.shaped_noise, noise_);
  draw_dirichlet(noise_, random);
  std::vector<float>& logits = priors_;
  for (std::size_t i = 0; i < count; ++i) {
    const float prior = std::lerp(priors_[i], noise_[i], params.root_noise);
    logits[i] = std::log(std::max(prior, kLeastPrior));
  }
  make_edges(actions_, logits, edges_);
  tree.set_moves(Tree::kRoot, edges_);
}

}  // namespace kiai::mcts
