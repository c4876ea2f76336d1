#include "selfplay/resignation.h"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "base/error.h"
#include "base/options/options.h"

namespace kiai::selfplay {

std::string ResignSummary::sentence() const {
  return fmt::format(
      "Players resign below a win rate of {:.1f}%. Of the latest games that were played out, "
      "{:.1f}% would have been resigned wrongly.",
      100 * threshold, 100 * false_share);
}

void ResignParams::declare(Options& options) {
  options.add_or_none("resign-below", below, 0.5F,
                      "The highest win rate at which self-play may resign");
  options.add("no-resign-share", no_resign_share, {0, 1},
              "Share of games that are played out regardless, to check the threshold");
  options.add("false-resign-share", false_share, {0, 1},
              "Lower the threshold until it would give up only this share of those wrongly; 1 "
              "keeps it at resign-below");
}

void ResignParams::check() const {
  if (below == 0 || no_resign_share > 0 || false_share == 1) return;
  throw UsageError(
      "with no-resign-share 0, no games set the threshold for resigning; raise it, or fix the "
      "threshold with --false-resign-share 1");
}

ResignThreshold::ResignThreshold(const ResignParams& params)
    : params_(params), summary_{fitted_threshold()} {}

ResignSummary ResignThreshold::summary() const {
  const std::scoped_lock lock(mutex_);
  return summary_;
}

void ResignThreshold::add_check(float threshold, float lowest) {
  const std::scoped_lock lock(mutex_);
  checks_.push_back({threshold, lowest});
  if (checks_.size() > kWindow) checks_.pop_front();
  float tested = 0;
  float wrong = 0;
  for (const Check& check : checks_) {
    tested += check.threshold > 0 ? 1 : 0;
    wrong += check.lowest < check.threshold ? 1 : 0;
  }
  summary_ = {fitted_threshold(), summary_.games_checked + 1, wrong / std::max(tested, 1.0F)};
}

float ResignThreshold::fitted_threshold() const {
  if (params_.false_share == 1) return params_.below;
  if (checks_.size() < kLeastChecks) return 0;
  std::vector<float> lows(checks_.size());
  std::ranges::transform(checks_, lows.begin(), &Check::lowest);
  const auto allowed = static_cast<int>(params_.false_share * static_cast<float>(lows.size()));
  const auto quantile = std::min(lows.begin() + allowed, lows.end() - 1);
  std::ranges::nth_element(lows, quantile);
  return std::min(*quantile, params_.below);
}

ResignWatch::ResignWatch(ResignThreshold& shared, Random& random) : shared_(&shared) {
  if (shared.params().below == 0) return;
  threshold_ = shared.summary().threshold;
  is_check_ = threshold_ == 0 || random.chance(shared.params().no_resign_share);
}

void ResignWatch::observe(const go::Position& position, float value) {
  // Early win rates mean little, above all for White in a handicap game.
  if (position.move_count() < position.size().area() / 4) return;
  const float win_rate = std::max(1 + value, 0.0F) / 2;
  float& lowest = lowest_[position.to_move() == go::Color::kBlack ? 0 : 1];
  lowest = std::min(lowest, win_rate);
  if (!is_check_ && win_rate < threshold_) resigner_ = position.to_move();
}

void ResignWatch::finish(float black_lead) const {
  if (!is_check_) return;
  const float black = black_lead >= 0 ? lowest_[0] : 1;
  const float white = black_lead <= 0 ? lowest_[1] : 1;
  shared_->add_check(threshold_, std::min(black, white));
}

}  // namespace kiai::selfplay
