#include "search/clock/time_keeper.h"

#include <utility>

namespace kiai::search {
namespace {

// Waits for the net vary, so this many times the longest recent one is kept in reserve.
constexpr double kStepMargin = 1.5;
// One slow moment, such as a device's warm-up, fades by this factor with each move.
constexpr double kStepMemory = 0.7;
// Even a settled move gets this share of the usual time.
constexpr double kShortestThought = 0.3;
// Fewer playouts say too little about the search's speed.
constexpr int kPlayoutsToJudgeSpeed = 16;
// The trace keeps a sample whenever the playouts have grown by this factor.
constexpr double kTraceGrowth = 1.05;

}  // namespace

void TimeKeeper::begin_move(const Clock& clock, int moves_left, double max_seconds) {
  clock_ = clock;
  moves_left_ = moves_left;
  max_seconds_ = max_seconds;
  step_ *= kStepMemory;
  trace_.assign(1, {});
}

bool TimeKeeper::is_needed() const {
  return allowance().maximum < kForever || settings_.early_stop == EarlyStop::kAlways;
}

double TimeKeeper::deadline() const {
  return settings_.policy == TimePolicy::kEven ? allowance().usual : allowance().maximum;
}

bool TimeKeeper::should_stop(RootSample sample, double playouts_left) {
  const double now = sample.seconds;
  step_ = std::max(step_, now - trace_.back().seconds);
  remember(std::move(sample));

  const Allowance allowed = allowance();
  const double target = target_seconds(allowed);
  if (now >= target) return true;
  const bool may_stop_early = settings_.early_stop == EarlyStop::kWhenBanked
                                  ? now >= allowed.free
                                  : settings_.early_stop == EarlyStop::kAlways;
  return may_stop_early && cannot_be_overtaken(std::min(target, max_seconds_) - now, playouts_left);
}

Allowance TimeKeeper::allowance() const {
  return clock_.allowance(moves_left_, settings_.lag, kStepMargin * step_ + held_back_);
}

void TimeKeeper::remember(RootSample sample) {
  if (sample.playouts == trace_.back().playouts) return;
  if (trace_.size() > 1 && trace_.back().playouts < kTraceGrowth * trace_.end()[-2].playouts) {
    trace_.pop_back();
  }
  trace_.push_back(std::move(sample));
}

double TimeKeeper::target_seconds(const Allowance& allowed) const {
  if (settings_.policy == TimePolicy::kEven || allowed.usual == kForever) return allowed.usual;
  const std::optional<TimeFeatures> features = time_features(trace_);
  if (!features) return allowed.usual;
  const double openness = predictor_.change(*features) / predictor_.mean_change;
  return std::clamp(allowed.usual * std::max(openness, kShortestThought), allowed.free,
                    allowed.maximum);
}

bool TimeKeeper::cannot_be_overtaken(double seconds_left, double playouts_left) const {
  const RootSample& now = trace_.back();
  if (now.playouts < kPlayoutsToJudgeSpeed || now.moves.empty()) return false;
  const double reach = std::min(playouts_left, now.playouts / now.seconds * seconds_left);
  const double safe_below = now.moves.front().visits - reach;
  const auto is_behind = [&](const RootSample::Entry& move) { return move.visits < safe_below; };
  return safe_below > 0 && std::ranges::all_of(std::span(now.moves).subspan(1), is_behind);
}

}  // namespace kiai::search
