#include "data/replay/replayed_game.h"

#include <algorithm>
#include <cmath>

#include "go/counting/scoring.h"
#include "go/tactics/life.h"

namespace kiai::data {
namespace {

// The share of a return that comes from the next turn's.
float lambda_for(float horizon, go::BoardSize size) {
  return horizon > 0 ? 1 - 1 / (1 + horizon * static_cast<float>(size.area())) : 1;
}

}  // namespace

ReplayedGame::ReplayedGame(const GameRecord& record, const go::Position& end, float score_horizon)
    : record_(record) {
  policies_.reserve(record.turns.size());
  Policy rest = record.policies;
  int labelled = 0;
  for (const GameRecord::Turn& turn : record.turns) {
    label_numbers_.push_back(labelled);
    if (turn.policy_size > 0) ++labelled;
    policies_.push_back(rest.first(turn.policy_size));
    rest = rest.subspan(turn.policy_size);
  }
  find_value_returns();
  if (!record.is_counted) return;
  find_score_returns(score_horizon);
  final_ownership_ =
      record.is_counted_by_rules ? go::final_area(end).owners : go::final_ownership(end);
}

void ReplayedGame::find_value_returns() {
  const go::BoardSize size = record_.size;
  // The short-term horizons are KataGo's.
  const Returns lambdas{0.88F, lambda_for(0.016F, size), lambda_for(0.056F, size),
                        lambda_for(0.176F, size)};
  const float black_outcome = go::outcome_of(record_.black_lead);
  Returns blacks;
  blacks.fill(black_outcome);
  returns_.resize(record_.turns.size());
  for (int turn = static_cast<int>(returns_.size()) - 1; turn >= 0; --turn) {
    const auto mover = static_cast<float>(sign(turn));
    const float value = static_cast<float>(record_.turns[turn].value) / GameRecord::kValueScale;
    const float black_value = record_.has_values ? mover * value : black_outcome;
    for (std::size_t i = 0; i < lambdas.size(); ++i) {
      blacks[i] = std::lerp(black_value, blacks[i], lambdas[i]);
      returns_[turn][i] = mover * blacks[i];
    }
  }
}

void ReplayedGame::find_score_returns(float horizon) {
  const float lambda = lambda_for(horizon, record_.size);
  float blacks = record_.black_lead;
  score_returns_.resize(record_.turns.size());
  for (int turn = static_cast<int>(score_returns_.size()) - 1; turn >= 0; --turn) {
    const auto mover = static_cast<float>(sign(turn));
    if (!record_.scores.empty()) {
      const float score = static_cast<float>(record_.scores[turn]) / GameRecord::kScoreScale;
      blacks = std::lerp(mover * score, blacks, lambda);
    }
    score_returns_[turn] = mover * blacks;
  }
}

std::optional<float> ReplayedGame::score_return(int turn) const {
  return record_.is_counted ? std::optional(score_returns_[turn]) : std::nullopt;
}

const Labels::Chances* ReplayedGame::taught_chances(int turn) const {
  if (!record_.labels || record_.labels->chances.empty()) return nullptr;
  return &record_.labels->chances[label_numbers_[turn]];
}

const Labels::Points* ReplayedGame::taught_points(int turn) const {
  if (!record_.labels || record_.labels->points.empty()) return nullptr;
  return &record_.labels->points[label_numbers_[turn]];
}

std::span<const std::uint8_t> ReplayedGame::taught_ownership(int turn) const {
  if (!record_.labels || record_.labels->ownership.empty()) return {};
  const int area = record_.size.area();
  return std::span(record_.labels->ownership).subspan(label_numbers_[turn] * area, area);
}

const go::Position& ReplayedGame::position(int turn) const {
  if (!position_ || turn < position_turn_) {
    position_ = record_.start();
    position_turn_ = 0;
  }
  while (position_turn_ < turn) position_->play(record_.turns[position_turn_++].move);
  return *position_;
}

}  // namespace kiai::data
