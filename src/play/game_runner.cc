#include "play/game_runner.h"

#include <algorithm>

namespace kiai::play {

bool GameRunner::has_room(const search::BatchEvaluator& evaluator) const {
  return evaluator.room() >= std::max(leaves_, 1);
}

GameRunner::Step GameRunner::advance(MovePolicy& policy, search::BatchEvaluator& evaluator) {
  if (search_.has_pending()) search_.apply(evaluator);
  if (!has_room(evaluator)) return Step::kWaiting;
  if (!turn_) {
    const std::optional<go::Ownership> pass_alive = pass_alive_unless_over();
    if (!pass_alive) return Step::kOver;
    turn_ = policy.plan_turn(position());
    begin_search(*pass_alive);
  }
  while (!search_.is_done()) {
    policy.before_gather();
    search_.gather(evaluator, leaves_ == kAllThatFit ? evaluator.room() : leaves_);
    if (search_.has_pending()) return Step::kWaiting;
  }
  search_.report(result_);
  play(policy.choose_move(position(), result_));
  turn_.reset();
  return Step::kMoved;
}

void GameRunner::restart_turn() {
  turn_->keeps_tree = false;
  begin_search(*pass_alive_unless_over());
}

std::optional<go::Ownership> GameRunner::pass_alive_unless_over() const {
  if (end_rule_) return end_rule_->pass_alive_unless_over(position());
  return go::pass_alive_area(position());
}

void GameRunner::begin_search(const go::Ownership& pass_alive) {
  if (!turn_->keeps_tree) search_.reset(search_.game());
  search_.set_params(turn_->params);
  search_.begin_turn(turn_->visits, turn_->seed, pass_alive);
}

}  // namespace kiai::play
