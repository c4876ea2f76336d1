#include "engine/player/handicap_play.h"

#include <algorithm>
#include <cmath>

#include "engine/player/turn.h"

namespace kiai::engine {
namespace {

constexpr float kFairKomi = 7;
constexpr float kPointsPerStone = 2 * kFairKomi;

float white_win_rate(const backend::Model& model, const go::Position& position, float komi) {
  backend::RawRequest request;
  request.hints.assumed_komi = komi;
  const float value = backend::evaluate_raw(model, position, request).prediction.value();
  return (1 - go::sign_of(position.to_move()) * value) / 2;
}

}  // namespace

float white_compensation(const go::Game& game) {
  const go::Position& position = game.position();
  const bool is_by_area = position.rules().scoring == go::Scoring::kArea;
  return position.rules().komi + (is_by_area ? position.white_bonus() : game.handicap());
}

float head_start_of(const go::Game& game) {
  const int extra_stones = std::max(game.handicap() - 1, 0);
  return std::max(extra_stones * kPointsPerStone + kFairKomi - white_compensation(game), 0.0F);
}

float head_start_left(const go::Game& game) {
  return head_start_of(game) * std::max(1 - progress_of(game) / 0.7F, 0.0F);
}

// In coarse steps, since each change costs the search its tree.
float handicap_advantage(const go::Game& game) {
  constexpr float kPerStone = 0.5F;
  constexpr float kMost = 2.5F;  // Nets are trained on no more than 3.
  return std::min(std::floor(head_start_left(game) / kPointsPerStone) * kPerStone, kMost);
}

// A net may not answer steadily to a komi that it never saw, so the best so far is kept.
float dynamic_komi(const backend::Model& model, const go::Game& game,
                   const go::Position& position) {
  constexpr float kFightingChance = 0.25F;
  constexpr float kMostAdded = 60;
  const float true_komi = white_compensation(game);
  const int steps = static_cast<int>(std::min(head_start_left(game), kMostAdded) / kFairKomi);
  float best_komi = true_komi;
  float best_rate = 0;
  for (int i = 0; steps > 0 && i <= steps && best_rate < kFightingChance; ++i) {
    const float komi = true_komi + i * kFairKomi;
    const float rate = white_win_rate(model, position, komi);
    if (rate > best_rate) best_komi = komi;
    best_rate = std::max(best_rate, rate);
  }
  return best_komi;
}

}  // namespace kiai::engine
