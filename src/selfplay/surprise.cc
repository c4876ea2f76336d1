#include "selfplay/surprise.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace kiai::selfplay {

float policy_surprise(const mcts::SearchResult& result, const mcts::SearchParams& params) {
  // A PUCT root's logits are tempered already.
  const float temperature = params.root == mcts::RootRule::kGumbel ? params.gumbel_temperature : 1;
  const float top = std::ranges::max(result.moves, {}, &mcts::RootMove::logit).logit;
  float all_shares = 0;
  float divergence = 0;
  for (std::size_t i = 0; i < result.moves.size(); ++i) {
    const float logit = (result.moves[i].logit - top) / temperature;
    all_shares += std::exp(logit);
    if (const float target = result.policy[i]; target > 0) {
      divergence += target * (std::log(target) - logit);
    }
  }
  return std::max(divergence + std::log(all_shares), 0.0F);
}

void weigh_by_surprise(data::GameRecord& game, std::span<const float> surprises, float share,
                       Random& random) {
  const float total = std::accumulate(surprises.begin(), surprises.end(), 0.0F);
  if (total == 0) return;
  const float mean = total / static_cast<float>(surprises.size());
  auto surprise = surprises.begin();
  for (data::GameRecord::Turn& turn : game.turns) {
    if (turn.policy_size == 0) continue;
    const float weight = std::lerp(1.0F, *surprise++ / mean, share);
    const float whole = std::floor(weight);
    const int rows = static_cast<int>(whole) + (random.chance(weight - whole) ? 1 : 0);
    turn.rows = static_cast<std::uint16_t>(std::min(rows, data::GameRecord::kMostRowsATurn));
  }
}

}  // namespace kiai::selfplay
