// Which move a simulation tries next, by the PUCT rule of AlphaGo Zero (Silver et al., 2017).
#pragma once

#include <vector>

#include "base/random.h"
#include "mcts/tree.h"

namespace kiai::mcts {

// The open node's link with the best PUCT score, made if it is new. In-flight simulations count as
// visits that left the value unchanged. `utility` is for the node's player; `random` is for
// SearchParams::wide_root_noise.
LinkId select_by_puct(Tree& tree, NodeId id, const SearchParams& params, const Utility& utility,
                      Random& random);

// What multiplies prior / (1 + visits) in the scores of a prepared root's moves.
float root_exploration(const Tree& tree, const SearchParams& params, const Utility& utility);

// Selects for the simulations of one batch, most of which cross the same few nodes with many
// moves. It reads such a node once, and from then on changes only the score of the move it took.
class BatchSelector {
 public:
  LinkId select(Tree& tree, NodeId id, const SearchParams& params, const Utility& utility,
                Random& random);
  // Call it whenever the tree's tallies may have changed.
  void forget();

 private:
  struct ScoredMove {
    float score;
    float mean;
    float bonus;  // The prior times the rate of exploration.
    float weight;
    LinkId link;  // kNone for the best untried move.
  };
  struct ScoredNode {
    NodeId node = kNone;
    float usual_weight = 0;
    std::uint32_t begin = 0;  // In `moves_`.
    std::uint32_t end = 0;
  };

  ScoredNode score_moves(Tree& tree, NodeId id, const SearchParams& params, const Utility& utility);

  // By node, modulo the size. After a clash the node is scored again.
  std::vector<ScoredNode> nodes_;
  std::vector<ScoredMove> moves_;
};

}  // namespace kiai::mcts
