#include "selfplay/game.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "play/game_end.h"
#include "play/repeatable_search.h"
#include "selfplay/surprise.h"

namespace kiai::selfplay {

SelfPlayGame::SelfPlayGame(const SelfPlayParams& params, const Venue& venue, std::uint64_t seed)
    : params_(params),
      venue_(venue),
      seeds_(seed),
      search_(go::Position(venue.size, params.rules), params.search) {
  draw_start({});
}

void SelfPlayGame::advance(backend::Batch& batch, const SelfPlayer& player,
                           std::vector<data::GameRecord>& finished) {
  search::BatchEvaluator evaluator(batch, *player.codec);
  if (search_.has_pending()) search_.apply(evaluator);
  if (question_ticket_) start_->answer(evaluator.prediction(*question_ticket_));
  question_ticket_.reset();
  // A PUCT search depends on how many leaves it has in flight.
  const bool has_fixed_flight = params_.is_audited && params_.search.root == mcts::RootRule::kPuct;
  const int least_room = has_fixed_flight ? play::kRepeatableLeaves : 1;
  while (batch.room() >= least_room && !search_.has_pending() && !question_ticket_) {
    if (start_) {
      settle_start(evaluator);
    } else if (!turn_ && !begin_turn(player)) {
      finish_game(finished);
    } else if (search_.is_done()) {
      finish_turn();
    } else {
      note_net(player.digest);
      search_.gather(evaluator, has_fixed_flight ? play::kRepeatableLeaves : batch.room());
    }
  }
}

void SelfPlayGame::note_net(const Digest& net) {
  if (!record_.nets.empty() && record_.nets.back().net == net) return;
  const auto turn = static_cast<std::uint16_t>(record_.turns.size());
  if (params_.is_audited)
    std::erase_if(record_.nets, [&](const auto& use) { return use.first_turn == turn; });
  record_.nets.push_back({turn, net});
  if (!params_.is_audited) return;
  turn_->keeps_tree = false;
  begin_search(*play::pass_alive_unless_over(search_.position(), params_.uses_pass_alive));
}

double SelfPlayGame::progress() const {
  const double part = static_cast<double>(record_.turns.size()) / venue_.size.area();
  return static_cast<double>(games_) + std::min(part, 1.0);
}

void SelfPlayGame::draw_start(const data::GameRecord& previous) {
  const std::uint64_t seed = venue_.next_seed != nullptr ? (*venue_.next_seed)++ : seeds_.next();
  data::GameRecord blank{.size = venue_.size, .rules = params_.rules, .seed = seed};
  random_ = Random(blank.seed);
  start_.emplace(params_.start, std::move(blank), previous, venue_.book, random_);
}

void SelfPlayGame::settle_start(search::BatchEvaluator& evaluator) {
  if (const std::optional<go::Position> asked = start_->question()) {
    go::MoveBuffer buffer;
    question_ticket_ = evaluator.enqueue({*asked}, asked->legal_moves(buffer), random_.next());
    return;
  }
  record_ = start_->record();
  search_.reset({start_->position()});
  planner_.emplace(params_.effort, params_.search, venue_.size, start_->policy_moves());
  resign_watch_.emplace(*venue_.resign_threshold, random_);
  is_from_book_ = start_->is_from_book();
  surprises_.clear();
  start_.reset();
}

bool SelfPlayGame::begin_turn(const SelfPlayer& player) {
  const go::Position& position = search_.position();
  if (resign_watch_->resigner()) return false;
  const std::optional<go::Ownership> pass_alive =
      play::pass_alive_unless_over(position, params_.uses_pass_alive);
  if (!pass_alive) return false;

  turn_ = planner_->plan(position.move_count(), player.simulations, random_);
  if (params_.is_audited && turn_->is_recorded) turn_->keeps_tree = false;
  begin_search(*pass_alive);
  return true;
}

void SelfPlayGame::begin_search(const go::Ownership& pass_alive) {
  if (!turn_->keeps_tree) search_.reset(search_.game());
  search_.set_params(turn_->search);
  search_.begin_turn(turn_->simulations + 1, play::turn_seed(record_.seed, search_.position()),
                     pass_alive);
}

void SelfPlayGame::finish_turn() {
  search_.report(result_);
  const go::Move move = choose_move();
  record_.add_turn(move, turn_->simulations + 1, result_.value, result_.raw.value);
  if (turn_->is_recorded) {
    for (std::size_t i = 0; i < result_.moves.size(); ++i) {
      record_.add_policy_entry(result_.moves[i].action, result_.policy[i]);
    }
    if (params_.surprise_weight > 0) surprises_.push_back(policy_surprise(result_, turn_->search));
  }

  const go::Position& position = search_.position();
  planner_->observe(result_.value * static_cast<float>(go::sign_of(position.to_move())));
  if (turn_->simulations > 0) resign_watch_->observe(position, result_.value);
  search_.advance(move);
  turn_.reset();
}

go::Move SelfPlayGame::choose_move() {
  if (turn_->simulations == 0) return result_.moves[random_.weighted(result_.policy)].action;
  const play::MoveTemperature& temperature = params_.temperature;
  const auto early_moves =
      static_cast<int>(std::lround(params_.sampling_share * venue_.size.area()));
  const float now =
      is_from_book_ ? temperature.late
                    : temperature.at(search_.position().move_count() - early_moves, venue_.size);
  return temperature.choose(result_, now, random_);
}

void SelfPlayGame::score_game() {
  const go::Position& position = search_.position();
  if (const std::optional<go::Color> loser = resign_watch_->resigner();
      loser && !position.is_over()) {
    record_.is_counted = false;
    record_.black_lead = static_cast<float>(-go::sign_of(*loser));
    return;
  }
  record_.black_lead = play::final_black_lead(position, params_.uses_pass_alive);
  resign_watch_->finish(record_.black_lead);
}

void SelfPlayGame::finish_game(std::vector<data::GameRecord>& finished) {
  score_game();
  weigh_by_surprise(record_, surprises_, params_.surprise_weight, random_);
  ++games_;
  draw_start(finished.emplace_back(std::exchange(record_, {})));
}

}  // namespace kiai::selfplay
