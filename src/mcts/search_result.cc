#include "mcts/search_result.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <tuple>
#include <utility>

#include "base/numeric.h"

namespace kiai::mcts {
namespace {

// A few evaluations that happen to agree prove little, so a wide prior fades as their count grows.
float standard_error(const Tally& tally, float share, const Utility& utility) {
  const float count = std::max(1.0F, share * tally.weight * tally.weight / tally.weight_square);
  const float prior_variance = utility.limit() * utility.limit() / (count * count * count);
  return std::sqrt((tally.utility_variance + prior_variance) / count);
}

}  // namespace

void choose_by_visits(SearchResult& result, Utility utility) {
  const auto merit = [&](const RootMove& move) {
    return std::pair(move.visits, move.visits > 0 ? utility(move.mean) : move.logit);
  };
  result.choice = std::ranges::max_element(result.moves, {}, merit)->action;

  int total = 0;
  for (const RootMove& move : result.moves) total += move.visits;
  result.policy.clear();
  if (total == 0) {
    for (const RootMove& move : result.moves) result.policy.push_back(move.logit);
    softmax(result.policy);
    result.value = result.raw.value;
    result.score = result.raw.score;
    return;
  }
  result.value = result.score = 0;
  for (const RootMove& move : result.moves) {
    result.policy.push_back(static_cast<float>(move.visits) / static_cast<float>(total));
    result.value += result.policy.back() * move.mean.value;
    result.score += result.policy.back() * move.mean.score;
  }
}

std::vector<RankedMove> rank_moves(const Tree& tree, const SearchParams& params,
                                   const Utility& utility) {
  constexpr float kFairShare = 0.15F;

  std::vector<RankedMove> moves;
  tree.for_each_link(Tree::kRoot, [&](LinkId, const Link& link) {
    if (link.visits == 0) return;
    const Tally& tally = tree.node(link.child).tally;
    const float weight = tree.weight_of(link);
    const float error = standard_error(tally, weight / tally.weight, utility);
    moves.push_back({link, weight, utility(-tally.mean), params.lcb_stdevs * error, weight});
  });
  std::ranges::sort(moves, std::greater(), [](const RankedMove& move) {
    return std::tuple(move.weight, move.utility, move.link.prior);
  });
  if (moves.empty() || params.lcb_stdevs == 0 || !params.chooses_by_lcb) return moves;

  const float most_weight = moves.front().weight;
  const auto outsiders = std::ranges::find_if(
      moves, [&](const RankedMove& move) { return move.weight < kFairShare * most_weight; });
  const auto best =
      std::ranges::max_element(moves.begin(), outsiders, {},
                               [](const RankedMove& move) { return move.utility - move.margin; });
  if (best != moves.begin()) best->merit = 1.1F * most_weight;
  std::rotate(moves.begin(), best, best + 1);
  return moves;
}

}  // namespace kiai::mcts
