// The komi of a self-play game. Matches and ratings keep to the one in the rules.
#pragma once

#include <optional>

#include "base/options/options.h"
#include "base/random.h"

namespace kiai::selfplay {

struct KomiDraw {
  float spread = 1;
  std::optional<Range<float>> range;
  float wide_share = 0.05F;  // So that the net has seen lopsided games.

  // In steps of half a point from `usual`, or from the range's low end.
  float draw(float usual, Random& random) const;

  void declare(Options& options);
};

float round_to_half(float points);

}  // namespace kiai::selfplay
