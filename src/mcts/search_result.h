// What a search has found at its root, and which move it chooses.
#pragma once

#include <vector>

#include "mcts/tree.h"

namespace kiai::mcts {

// From the view of the root's player. Reuse one to avoid allocating.
struct SearchResult {
  std::vector<RootMove> moves;  // With the priors as searched, and visits after any pruning.
  std::vector<float> policy;    // By move: the improved policy, or for PUCT the share of visits.
  Action choice = 0;
  float value = 0;  // These two are expected under `policy`.
  float score = 0;
  Evaluation raw;  // The net's own evaluation of the root.
  int visits = 0;
};

// Completes a result whose `moves` and `raw` are set. Without visits, the priors decide.
void choose_by_visits(SearchResult& result, Utility utility);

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
