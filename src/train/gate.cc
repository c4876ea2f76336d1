#include "train/gate.h"

#include <utility>

#include "base/options.h"

namespace kiai {

void GateParams::declare(Options& options) {
  options.add_choice("gate", rule, {"none", "share", "sprt"},
                     "How a net earns its place in self-play; sprt tests 0 against 35 Elo");
  options.add("gate-games", games, {1, 100'000}, "The most games in a match for that place");
  options.add("gate-share", share, {0, 1}, "The share of their points that wins it");
}

std::optional<bool> GateParams::verdict(const GameTally& tally) const {
  if (rule == Rule::kSprt) {
    const Sprt::Verdict early = Sprt{0, 35}.verdict(tally);
    if (early != Sprt::Verdict::kUndecided) return early == Sprt::Verdict::kElo1;
  }
  // A little under, because a share such as 0.55 is not exact.
  const double needed = double{share} * games - 1e-3;
  const double points = tally.wins + tally.draws / 2.0;
  if (points >= needed) return true;
  if (points + (games - tally.games()) < needed) return false;
  return std::nullopt;
}

Gate::Gate(const GateParams& params, Contender champion, Match match)
    : params_(params), champion_(std::move(champion)) {
  if (params.rule == GateParams::Rule::kNone) return;
  thread_.start([this, match = std::move(match)](const std::stop_token& stop) {
    const auto goes_on = [&](const MatchGame& /*game*/, const GameTally& tally) {
      return !params_.verdict(tally);
    };
    // Only this thread changes the champion, so it may read it freely.
    for (; std::optional<Contender> contender = waiting_.pop(); is_busy_ = false) {
      const GameTally tally = match(*contender, champion_, params_.games, goes_on, stop);
      if (params_.verdict(tally).value_or(false)) crown(std::move(*contender));
    }
  });
}

void Gate::offer(Contender contender) {
  if (params_.rule == GateParams::Rule::kNone) return crown(std::move(contender));
  if (!is_busy_.exchange(true)) waiting_.push(std::move(contender));
}

void Gate::crown(Contender contender) {
  const std::scoped_lock lock(mutex_);
  champion_ = std::move(contender);
}

Contender Gate::champion() const {
  thread_.check();
  const std::scoped_lock lock(mutex_);
  return champion_;
}

}  // namespace kiai
