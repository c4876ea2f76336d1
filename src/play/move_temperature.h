// Chance in the move that is played after a search, for self-play, matches and the engine. A move
// is drawn in proportion to its weight to the power of 1 / temperature, as in AlphaGo Zero (Silver
// et al., 2017). The policy target is not affected.
#pragma once

#include <limits>
#include <span>

#include "base/random.h"
#include "go/types.h"
#include "mcts/search_result.h"

namespace kiai {
class Options;
}

namespace kiai::play {

// Any lower temperature means the best move.
inline constexpr float kColdestTemperature = 1e-3F;

// Raises the weights to the power of 1 / `temperature`, but for a common factor. Those of `limit`
// or more keep their proportions.
void apply_temperature(std::span<float> weights, float temperature,
                       float limit = std::numeric_limits<float>::infinity());

// Goes from `early` halfway to `late` in every `half_life` board widths of moves.
float fade(float early, float late, float half_life, int moves, go::BoardSize size);

struct MoveTemperature {
  float early = 1;
  float late = 0;
  float half_life = 0;   // In board widths; 0 for a step from `early` to `late`.
  float loss_limit = 1;  // The most win rate that a drawn move may give up against the best.

  // `moves` counts from the end of the early phase, and is negative within it.
  float at(int moves, go::BoardSize size) const;

  // Draws from the search's policy. Under a `loss_limit`, moves without visits are left out, since
  // their loss is not known.
  go::Move choose(const mcts::SearchResult& result, float temperature, Random& random) const;

  void declare(Options& options);
};

}  // namespace kiai::play
