#include "train/gate.h"

#include <utility>

namespace kiai {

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
