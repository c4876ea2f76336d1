#include "play/referee.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <vector>

#include "base/log.h"
#include "base/random.h"
#include "go/life.h"
#include "go/notation.h"
#include "go/scoring.h"

namespace kiai {
namespace {

constexpr int kMaxMovesPerPoint = 3;

// Off the edge if possible, since a first-line opening move all but loses the game.
Move random_opening_move(const Position& position, Random& random) {
  MoveBuffer buffer;
  const std::span<const Move> legal = position.legal_moves(buffer);
  std::vector<Move> inner;
  std::ranges::copy_if(legal, std::back_inserter(inner), [&](Move move) {
    return move != kPass && position.board().neighbors(move).size() == 4;
  });
  const std::span<const Move> choices = inner.empty() ? legal : inner;
  return choices[random.below(static_cast<int>(choices.size()))];
}

}  // namespace

void Referee::start(Fixture fixture) {
  number_ = fixture.number;
  game_ = Game(config_.size, config_.rules);
  pass_alive_ = {};
  Random random(derive_seed(derive_seed(config_.seed, fixture.number), fixture.replays));
  for (const auto& seat : seats_) seat->start_game(game_.position(), random.next());
  for (int i = 0; i < fixture.replays && !is_over(); ++i) {
    const Move move = random_opening_move(game_.position(), random);
    for (const auto& seat : seats_) seat->observe(move);
    play(move);
  }
}

std::optional<MatchGame> Referee::advance() {
  if (is_over()) return score();
  const Color mover = game_.position().to_move();
  const std::optional<Move> move = seat_of(mover).think(pass_alive_);
  if (!move) return std::nullopt;
  if (*move == kResign) return mover_loses('R');
  if (*move == kNoMove || !game_.position().is_legal(*move)) return forfeit(*move);
  seat_of(opponent(mover)).observe(*move);
  play(*move);
  return std::nullopt;
}

void Referee::play(Move move) {
  game_.play(game_.position().to_move(), move);
  pass_alive_ = pass_alive_area(game_.position());
}

bool Referee::is_over() const {
  const Position& position = game_.position();
  return position.is_over() || is_settled(position.board(), pass_alive_) ||
         position.move_count() >= kMaxMovesPerPoint * config_.size.area();
}

MatchGame Referee::score() const {
  const float lead = black_lead(final_ownership(game_.position()), config_.rules);
  return finish(format_result(lead), outcome_of(lead));
}

MatchGame Referee::forfeit(Move illegal) const {
  log_line(fmt::format("game {}: {} forfeits by an illegal move, {}", number_ + 1,
                       color_name(game_.position().to_move()),
                       illegal == kNoMove ? "off the board" : format_move(illegal, config_.size)));
  return mover_loses('F');
}

MatchGame Referee::mover_loses(char reason) const {
  const Color winner = opponent(game_.position().to_move());
  return finish({winner == Color::kBlack ? 'B' : 'W', '+', reason},
                static_cast<float>(sign_of(winner)));
}

MatchGame Referee::finish(std::string result, float black_outcome) const {
  return {number_, game_, std::move(result),
          black_outcome * static_cast<float>(sign_of(first_color()))};
}

}  // namespace kiai
