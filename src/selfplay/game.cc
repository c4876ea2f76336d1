#include "selfplay/game.h"

#include <algorithm>
#include <utility>

#include "play/repeatable_search.h"
#include "selfplay/surprise.h"

namespace kiai::selfplay {
namespace {

int leaves_of(const SelfPlayParams& params) {
  const bool must_repeat = params.is_audited && params.search.root == mcts::RootRule::kPuct;
  return must_repeat ? play::kRepeatableLeaves : play::GameRunner::kAllThatFit;
}

}  // namespace

SelfPlayGame::SelfPlayGame(const SelfPlayParams& params, const BoardContext& board,
                           std::uint64_t seed)
    : params_(params),
      board_(board),
      seeds_(seed),
      runner_(go::Position(board.size, params.rules), params.end_rule(), leaves_of(params)) {
  draw_start({});
}

void SelfPlayGame::advance(backend::Batch& batch, const SelfPlayer& player,
                           std::vector<data::GameRecord>& finished) {
  using Step = play::GameRunner::Step;
  player_ = &player;
  search::BatchEvaluator evaluator(batch, *player.codec);
  if (question_ticket_) start_->answer(evaluator.prediction(*question_ticket_));
  question_ticket_.reset();
  while (!start_ || try_to_begin(evaluator)) {
    const Step step = runner_.advance(*this, evaluator);
    if (step == Step::kWaiting) return;
    if (step == Step::kOver || resign_watch_->resigner()) finish_game(finished);
  }
}

double SelfPlayGame::progress() const {
  const double part = static_cast<double>(record_.turns.size()) / board_.size.area();
  return static_cast<double>(games_) + std::min(part, 1.0);
}

void SelfPlayGame::draw_start(const data::GameRecord& previous) {
  const std::uint64_t seed = board_.next_seed != nullptr ? (*board_.next_seed)++ : seeds_.next();
  data::GameRecord blank{.size = board_.size, .rules = params_.rules, .seed = seed};
  random_ = Random(blank.seed);
  start_.emplace(params_.start, std::move(blank), previous, board_.book, random_);
}

bool SelfPlayGame::try_to_begin(search::BatchEvaluator& evaluator) {
  if (!runner_.has_room(evaluator)) return false;
  if (const std::optional<go::Position> asked = start_->question()) {
    go::MoveBuffer buffer;
    question_ticket_ = evaluator.enqueue({*asked}, asked->legal_moves(buffer), random_.next());
    return false;
  }
  record_ = start_->record();
  record_.is_counted_by_rules = params_.counts_by_rules;
  runner_.start_game({start_->position(), params_.counts_by_rules});
  planner_.emplace(params_.effort, params_.search, board_.size, start_->policy_moves());
  resign_watch_.emplace(*board_.resign_threshold, random_);
  careless_.emplace(params_.careless, random_);
  is_from_book_ = start_->is_from_book();
  surprises_.clear();
  start_.reset();
  return true;
}

play::TurnSearch SelfPlayGame::plan_turn(const go::Position& position) {
  turn_ = planner_->plan(position.move_count(), player_->simulations, random_);
  const bool must_repeat = params_.is_audited && turn_.is_recorded;
  return {turn_.search, turn_.simulations + 1, play::turn_seed(record_.seed, position),
          turn_.keeps_tree && !must_repeat};
}

// Records a change of net. An audit repeats a search with one net, so the turn then starts again.
void SelfPlayGame::before_gather() {
  if (!record_.nets.empty() && record_.nets.back().net == player_->digest) return;
  const auto turn = static_cast<std::uint16_t>(record_.turns.size());
  if (params_.is_audited) {
    std::erase_if(record_.nets, [&](const auto& use) { return use.first_turn == turn; });
    runner_.restart_turn();
  }
  record_.nets.push_back({turn, player_->digest});
}

go::Move SelfPlayGame::choose_move(const go::Position& position, const mcts::SearchResult& result) {
  const go::Move move = draw_move(position, result);
  record_.add_turn(move, turn_.simulations + 1, result.value, result.raw.value);
  if (params_.keeps_scores) record_.add_score(result.score);
  if (turn_.is_recorded) {
    for (std::size_t i = 0; i < result.moves.size(); ++i) {
      record_.add_policy_entry(result.moves[i].action, result.policy[i]);
    }
    if (params_.surprise_weight > 0) surprises_.push_back(policy_surprise(result, turn_.search));
  }
  planner_->observe(result.value * static_cast<float>(go::sign_of(position.to_move())));
  if (turn_.simulations > 0) resign_watch_->observe(position, result.value);
  return move;
}

go::Move SelfPlayGame::draw_move(const go::Position& position, const mcts::SearchResult& result) {
  if (const auto move = careless_->choose(position, result, random_)) return *move;
  if (turn_.simulations == 0) return result.moves[random_.weighted(result.policy)].action;
  const play::MoveTemperature& temperature = params_.temperature;
  const float now = is_from_book_ ? temperature.late : params_.temperature_at(position);
  return temperature.choose(result, now, random_);
}

void SelfPlayGame::score_game() {
  const go::Position& position = runner_.position();
  if (const std::optional<go::Color> loser = resign_watch_->resigner();
      loser && !position.is_over()) {
    record_.is_counted = false;
    record_.black_lead = static_cast<float>(-go::sign_of(*loser));
    return;
  }
  record_.black_lead = params_.end_rule().black_lead(position);
  record_.is_counted = !params_.counts_by_rules || !position.has_no_result();
  resign_watch_->finish(record_.black_lead);
}

void SelfPlayGame::finish_game(std::vector<data::GameRecord>& finished) {
  score_game();
  weigh_by_surprise(record_, surprises_, params_.surprise_weight, random_);
  ++games_;
  draw_start(finished.emplace_back(std::exchange(record_, {})));
}

}  // namespace kiai::selfplay
