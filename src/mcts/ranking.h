// Which of the root's moves a PUCT search trusts most.
#pragma once

#include <vector>

#include "mcts/tree.h"

namespace kiai::mcts {

struct RankedMove {
  Link link;
  float weight = 0;
  float utility = 0;  // For the root's player.
  float margin = 0;   // `lcb_stdevs` standard errors of that utility.
  float merit = 0;    // The weight, raised above all others for the move to play.
};

// The visited moves, best first. The best has the highest lower confidence bound among those with
// a fair share of the search, or without `lcb_stdevs` the most weight.
std::vector<RankedMove> rank_moves(const Tree& tree, const SearchParams& params,
                                   const Utility& utility);

}  // namespace kiai::mcts
