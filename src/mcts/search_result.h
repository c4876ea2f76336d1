#pragma once

#include <vector>

#include "mcts/tree.h"

namespace kiai::mcts {

// From the view of the root's player. Reuse one to avoid allocating.
struct SearchResult {
  std::vector<RootMove> moves;  // With the priors as searched, and visits after any pruning.
  std::vector<float> policy;    // By move: the improved policy, or for PUCT the share of visits.
  Action choice = 0;
  float value = 0;  // Expected under `policy`.
  Evaluation raw;   // The net's own opinion of the root.
  int visits = 0;
};

// Completes a result whose `moves` and `raw` are set. Without visits, the priors decide.
void choose_by_visits(SearchResult& result, Utility utility);

}  // namespace kiai::mcts
