// Chance in the move that is played after a search. The policy target is not affected.
#pragma once

#include "base/random.h"
#include "go/types.h"
#include "mcts/search_result.h"

namespace kiai {
class Options;
}

namespace kiai::play {

struct MoveTemperature {
  float early = 1;
  float late = 0;
  float half_life = 0;   // In board widths; 0 for a step from `early` to `late`.
  float loss_limit = 1;  // Of win rate, against the search's own choice.

  // `moves` counts from the end of the early phase, and is negative within it.
  float at(int moves, go::BoardSize size) const;

  // Draws in proportion to policy^(1 / temperature); at 0 it is the search's own choice. Under a
  // limit, a move needs a visit to show that it keeps to it.
  go::Move choose(const mcts::SearchResult& result, float temperature, Random& random) const;

  void declare(Options& options);
};

// Goes from `early` halfway to `late` in every `half_life` board widths of moves.
float fade(float early, float late, float half_life, int moves, go::BoardSize size);

}  // namespace kiai::play
