// Which move a simulation tries next.
#pragma once

#include "base/random.h"
#include "search/tree.h"

namespace kiai {

// The open node's link with the best PUCT score, made if it is new. In-flight simulations count as
// visits that left the value unchanged. `utility` is for the node's player; `random` widens a root.
LinkId select_by_puct(Tree& tree, NodeId id, const SearchParams& params, const Utility& utility,
                      Random& random);

}  // namespace kiai
