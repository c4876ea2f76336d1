#include "engine/player/handicap_play.h"

#include <algorithm>
#include <cmath>

#include "engine/player/turn.h"
#include "go/rules/handicap.h"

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

// White's win rate need not rise with a komi that the net never saw, so the best so far is kept.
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

std::vector<go::Point> free_handicap_points(go::BoardSize size, int count) {
  // Squared distances to the nearest stone or edge. An edge crowds a point less than a stone does.
  std::vector<int> room(size.area());
  for (go::Point point = 0; point < size.area(); ++point) {
    const int x = size.x_of(point);
    const int y = size.y_of(point);
    const int line = std::min({x + 1, y + 1, size.width - x, size.height - y});
    room[point] = 2 * line * line;
  }

  const int fixed = std::min(count, go::max_fixed_handicap(size));
  std::vector<go::Point> points =
      fixed > 0 ? go::fixed_handicap_points(size, fixed) : std::vector<go::Point>();
  for (int i = 0; i < count; ++i) {
    if (i >= fixed) points.push_back(std::ranges::max_element(room) - room.begin());
    for (go::Point point = 0; point < size.area(); ++point) {
      const int dx = size.x_of(point) - size.x_of(points[i]);
      const int dy = size.y_of(point) - size.y_of(points[i]);
      room[point] = std::min(room[point], dx * dx + dy * dy);
    }
  }
  return points;
}

}  // namespace kiai::engine
