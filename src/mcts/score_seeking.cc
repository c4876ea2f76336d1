#include "mcts/score_seeking.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace kiai::mcts {
namespace {

// The slope of the win rate's logit, for each point. A finished game gets SAI's 10.
double sharpness_of(const Evaluation& evaluation) {
  constexpr double kMost = 10;
  constexpr double kStdevAtOne = std::numbers::pi * std::numbers::inv_sqrt3;
  return kStdevAtOne / std::max<double>(std::sqrt(evaluation.score_variance), kStdevAtOne / kMost);
}

double win_rate_of(double logit) { return 1 / (1 + std::exp(-logit)); }

double win_rate_integral(double logit) {
  return std::max(logit, 0.0) + std::log1p(std::exp(-std::abs(logit)));
}

}  // namespace

float ScoreShifts::gain(const Evaluation& evaluation) const {
  const double sharpness = sharpness_of(evaluation);
  const double from = sharpness * (evaluation.score + double{by_mu});
  const double to = sharpness * (evaluation.score + double{by_lambda});
  const double mean = std::abs(to - from) < 1e-3
                          ? win_rate_of((from + to) / 2)
                          : (win_rate_integral(to) - win_rate_integral(from)) / (to - from);
  return static_cast<float>(2 * (mean - win_rate_of(sharpness * evaluation.score)));
}

ScoreShifts ScoreSeeking::shifts_at(const Evaluation& mean, bool is_opponent) const {
  const int index = (is_opponent ? 2 : 0) + (mean.value < 0 ? 1 : 0);
  const auto shift_for = [&](double share) {
    if (share == 0) return 0.0F;
    const double sharpness = sharpness_of(mean);
    const double logit = sharpness * mean.score;
    const double win = std::lerp(win_rate_of(logit), 0.5, share);
    const double loss = std::lerp(win_rate_of(-logit), 0.5, share);
    return static_cast<float>(std::log(win / loss) / sharpness - mean.score);
  };
  return {shift_for(lambda[index]), shift_for(mu[index])};
}

}  // namespace kiai::mcts
