#include "mcts/root/forced_playouts.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace kiai::mcts {
namespace {

float forced_visits(float factor, float prior, float all_visits) {
  return std::sqrt(factor * prior * all_visits);
}

}  // namespace

LinkId link_owed_a_playout(const Tree& tree, float factor) {
  const auto all_visits = static_cast<float>(tree.node(Tree::kRoot).visits - 1);
  LinkId owed = kNone;
  tree.for_each_link(Tree::kRoot, [&](LinkId id, const Link& link) {
    const auto visits = static_cast<float>(link.visits + link.in_flight);
    if (link.visits > 0 && visits < forced_visits(factor, link.prior, all_visits)) owed = id;
  });
  return owed;
}

void prune_forced_visits(std::span<RootMove> moves, float factor, float exploration,
                         const Utility& utility) {
  float all_visits = 0;
  float all_shares = 0;
  for (const RootMove& move : moves) {
    all_visits += static_cast<float>(move.visits);
    all_shares += std::exp(move.logit);
  }
  const auto prior_of = [&](const RootMove& move) { return std::exp(move.logit) / all_shares; };
  const auto score_of = [&](const RootMove& move, int visits) {
    return utility(move.mean) + exploration * prior_of(move) / static_cast<float>(1 + visits);
  };

  const RootMove& best = *std::ranges::max_element(
      moves, {}, [&](const RootMove& move) { return std::pair(move.visits, utility(move.mean)); });
  const float bar = score_of(best, best.visits);
  for (RootMove& move : moves) {
    if (&move == &best || move.visits == 0) continue;
    const auto forced = static_cast<int>(forced_visits(factor, prior_of(move), all_visits));
    const int fewest = std::max(move.visits - forced, 0);
    while (move.visits > fewest && score_of(move, move.visits - 1) < bar) --move.visits;
    if (move.visits == 1) move.visits = 0;
  }
}

}  // namespace kiai::mcts
