// How a net earns its place in self-play.
#pragma once

#include <cstdint>
#include <optional>

#include "match/elo/elo.h"

namespace kiai {
class Options;
}

namespace kiai::rating {

struct GateParams {
  enum class Rule : std::uint8_t { kNone, kShare, kSprt };

  Rule rule = Rule::kNone;
  int games = 400;
  float share = 0.55F;

  void declare(Options& options);

  // Empty while the match must go on.
  std::optional<bool> verdict(const match::GameTally& tally) const;
};

}  // namespace kiai::rating
