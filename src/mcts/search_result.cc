#include "mcts/search_result.h"

#include <algorithm>
#include <utility>

#include "base/numeric.h"

namespace kiai::mcts {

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
    return;
  }
  result.value = 0;
  for (const RootMove& move : result.moves) {
    result.policy.push_back(static_cast<float>(move.visits) / static_cast<float>(total));
    result.value += result.policy.back() * move.mean.value;
  }
}

}  // namespace kiai::mcts
