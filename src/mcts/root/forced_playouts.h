// Forced playouts and policy target pruning (Wu, 2019). A PUCT root gives each move that it has
// tried a minimum of visits, and then hides from the policy target the visits that PUCT would
// not have spent, so that exploring does not teach the net bad moves.
#pragma once

#include <span>

#include "mcts/tree.h"

namespace kiai::mcts {

// A visited link of the prepared root with fewer than sqrt(factor * prior * all visits) visits,
// counting those in flight; or kNone.
LinkId link_owed_a_playout(const Tree& tree, float factor);

// Takes up to that many visits from each move but the most visited, as long as its PUCT score stays
// below that move's. A move left with one loses that too. `exploration` multiplies
// prior / (1 + visits) in a score.
void prune_forced_visits(std::span<RootMove> moves, float factor, float exploration,
                         const Utility& utility);

}  // namespace kiai::mcts
