// How results flow towards the root. A node's tally is worked out afresh from its own evaluation
// and its children's tallies, which stays right when a child is reached by several moves. The
// method is in KataGo's docs/GraphSearch.md.
#pragma once

#include "mcts/tree.h"

namespace kiai::mcts {

// What a single evaluation counts for: 1, or with `uncertainty` up to 8 where the net is sure.
// See "Uncertainty-Weighted MCTS Playouts" in KataGo's docs/KataGoMethods.md.
float weight_of_leaf(const LeafEvaluation& leaf, const SearchParams& params,
                     const Utility& utility);

// `utility` is for the node's player.
void update_tally(Tree& tree, NodeId id, const SearchParams& params, const Utility& utility);

}  // namespace kiai::mcts
