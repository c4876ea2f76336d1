#include "match/referee.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <utility>
#include <vector>

#include "base/log.h"
#include "endgame/judge.h"
#include "go/counting/counting.h"
#include "go/counting/scoring.h"
#include "go/notation.h"
#include "go/tactics/life.h"
#include "go/tactics/shapes.h"

namespace kiai::match {
namespace {

// Off the edge if possible, since a first-line opening move all but loses the game.
go::Move random_opening_move(const go::Position& position, Random& random) {
  go::MoveBuffer buffer;
  const std::span<const go::Move> legal = position.legal_moves(buffer);
  std::vector<go::Move> inner;
  std::ranges::copy_if(legal, std::back_inserter(inner), [&](go::Move move) {
    return move != go::kPass && position.board().neighbors(move).size() == 4;
  });
  const std::span<const go::Move> choices = inner.empty() ? legal : inner;
  return choices[random.below(static_cast<int>(choices.size()))];
}

}  // namespace

Referee::Referee(const MatchConfig& config, std::unique_ptr<GamePlayer> first,
                 std::unique_ptr<GamePlayer> second)
    : config_(config),
      players_{std::move(first), std::move(second)},
      counts_exactly_(config.counts_exactly && go::must_capture_dead(config.rules)),
      game_(config.size, config.rules) {
  // Another program has not learnt to finish within a net's limit.
  constexpr int kEngineMovesPerPoint = 3;
  if (!players_[0]->is_net() || !players_[1]->is_net()) {
    end_rule_.moves_per_point = kEngineMovesPerPoint;
  }
}

void Referee::start(Attempt attempt) {
  number_ = attempt.number;
  random_ = Random(derive_seed(derive_seed(config_.seed, attempt.number), attempt.replays));
  game_ = go::Game(config_.size, config_.rules);
  pass_alive_ = {};
  clocks_.fill(search::Clock(config_.time_control));
  thinking_ = {};
  for (const auto& player : players_) player->start_game(game_.position(), random_.next());
  if (config_.opening) {
    for (const go::Move move : config_.opening(number_ / 2)) impose(move);
  }
  for (int i = 0; i < attempt.replays && !game_.position().is_over() && !is_cut_short(); ++i) {
    impose(random_opening_move(game_.position(), random_));
  }
}

std::optional<MatchGame> Referee::advance() {
  if (game_.position().has_no_result()) return finish(go::kNoResult, 0);
  if (game_.position().is_over()) return score(dead_after_passes());
  if (is_cut_short()) return score(dead_when_cut_short());
  return take_turn();
}

std::optional<MatchGame> Referee::take_turn() {
  const int side = side_to_move();
  if (!turn_) {
    players_[side]->begin_turn(clocks_[side]);
    turn_.emplace();
  }
  const std::optional<go::Move> move = players_[side]->think();
  if (!move) return std::nullopt;
  if (!end_turn()) return mover_loses('T');
  if (*move == kResign) return mover_loses('R');
  if (*move == go::kNoMove || !game_.position().is_legal(*move)) return forfeit(*move);
  players_[1 - side]->observe(*move);
  play(*move);
  return std::nullopt;
}

bool Referee::end_turn() {
  const int side = side_to_move();
  const double seconds = turn_->seconds();
  turn_.reset();
  ++thinking_[side].moves;
  thinking_[side].seconds += seconds;
  return clocks_[side].spend(seconds + config_.max_lag * random_.uniform());
}

void Referee::impose(go::Move move) {
  for (const auto& player : players_) player->observe(move);
  play(move);
}

void Referee::play(go::Move move) {
  game_.play(game_.position().to_move(), move);
  pass_alive_ = go::pass_alive_area(game_.position());
}

// As between people, the players' agreement stands, and otherwise a judge decides.
go::PointSet Referee::dead_after_passes() {
  const go::Position& position = game_.position();
  const auto claim_of = [&](GamePlayer& player) {
    return counts_exactly_ || !player.is_net() ? player.dead_stones(position) : std::nullopt;
  };
  const std::optional<go::PointSet> dead = claim_of(*players_[0]);
  return dead && dead == claim_of(*players_[1]) ? *dead : endgame::judge(position.board()).dead;
}

go::PointSet Referee::dead_when_cut_short() const {
  const go::Board& board = game_.position().board();
  const bool needs_judge = !counts_exactly_ && !go::is_settled(board, pass_alive_);
  return needs_judge ? endgame::judge(board).dead : go::stones_lost(board, pass_alive_);
}

MatchGame Referee::score(const go::PointSet& dead) const {
  const float lead = go::count_without(game_.position(), dead).black_lead;
  return finish(go::format_result(lead), go::outcome_of(lead));
}

MatchGame Referee::forfeit(go::Move illegal) const {
  log_line(fmt::format(
      "game {}: {} forfeits by an illegal move, {}", number_ + 1,
      go::color_name(game_.position().to_move()),
      illegal == go::kNoMove ? "off the board" : go::format_move(illegal, config_.size)));
  return mover_loses('F');
}

MatchGame Referee::mover_loses(char reason) const {
  const go::Color winner = go::opponent(game_.position().to_move());
  return finish({winner == go::Color::kBlack ? 'B' : 'W', '+', reason},
                static_cast<float>(go::sign_of(winner)));
}

MatchGame Referee::finish(std::string result, float black_outcome) const {
  return {number_,
          game_,
          std::move(result),
          black_outcome * static_cast<float>(go::sign_of(first_color())),
          true,
          thinking_};
}

}  // namespace kiai::match
