#include "play/move_temperature.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/options/options.h"

namespace kiai::play {

void apply_temperature(std::span<float> weights, float temperature, float limit) {
  if (temperature == 1) return;
  limit = std::min(limit, std::ranges::max(weights));
  for (float& weight : weights) {
    if (weight < limit) weight = limit * std::pow(weight / limit, 1 / temperature);
  }
}

float fade(float early, float late, float half_life, int moves, go::BoardSize size) {
  const float width = std::sqrt(static_cast<float>(size.area()));
  return std::lerp(late, early, std::exp2(-static_cast<float>(moves) / (half_life * width)));
}

float MoveTemperature::at(int moves, go::BoardSize size) const {
  if (moves < 0) return early;
  return half_life > 0 ? fade(early, late, half_life, moves, size) : late;
}

go::Move MoveTemperature::choose(const mcts::SearchResult& result, float temperature,
                                 Random& random) const {
  if (temperature < kColdestTemperature) return result.choice;

  std::array<float, go::kMaxArea + 1> buffer;
  const std::span<float> weights(buffer.data(), result.policy.size());
  std::ranges::copy(result.policy, weights.begin());
  if (loss_limit < 1) {
    const mcts::RootMove& best =
        *std::ranges::find(result.moves, result.choice, &mcts::RootMove::action);
    for (std::size_t i = 0; i < weights.size(); ++i) {
      const mcts::RootMove& move = result.moves[i];
      const float loss = (best.mean.value - move.mean.value) / 2;
      if (move.visits == 0 || loss > loss_limit) weights[i] = 0;
    }
  }
  if (std::ranges::max(weights) == 0) return result.choice;
  apply_temperature(weights, temperature);
  return result.moves[random.weighted(weights)].action;
}

void MoveTemperature::declare(Options& options) {
  options.add("early-move-temperature", early, {0, 10},
              "The first moves are drawn from the search's policy to the power of 1 over this");
  options.add("move-temperature", late, {0, 10},
              "The same for the rest of the game; 0 plays the best move");
  options.add_or_none("move-temperature-half-life", half_life, 100,
                      "Moves, in board widths, in which the temperature goes half way from early "
                      "to late; with none it changes at once");
  options.add("move-loss-limit", loss_limit, {0, 1},
              "The most win rate that a drawn move may give up");
}

}  // namespace kiai::play
