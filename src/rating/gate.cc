#include "rating/gate.h"

#include "base/options/options.h"

namespace kiai::rating {

void GateParams::declare(Options& options) {
  options.add_choice("gate", rule, {"none", "share", "sprt"},
                     "How a net earns its place in self-play; sprt tests 0 against 35 Elo");
  options.add("gate-games", games, {1, 100'000}, "The most games in a match for that place");
  options.add("gate-share", share, {0, 1}, "The share of their points that wins it");
}

std::optional<bool> GateParams::verdict(const match::GameTally& tally) const {
  if (rule == Rule::kSprt) {
    const match::Sprt::Verdict early = match::Sprt{0, 35}.verdict(tally);
    if (early != match::Sprt::Verdict::kUndecided) return early == match::Sprt::Verdict::kElo1;
  }
  // A little under, because a share such as 0.55 is not exact.
  const double needed = double{share} * games - 1e-3;
  const double points = tally.points();
  if (points >= needed) return true;
  if (points + (games - tally.games()) < needed) return false;
  return std::nullopt;
}

}  // namespace kiai::rating
