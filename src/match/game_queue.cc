#include "match/game_queue.h"

#include <algorithm>
#include <utility>

#include "base/random.h"

namespace kiai::match {
namespace {

// A tiny board has only so many games, so in the end a repeat has to count.
constexpr int kMaxReplays = 16;

}  // namespace

std::uint64_t game_key(const go::Game& game) {
  const go::Geometry& geometry = game.position().board().geometry();
  std::uint64_t lowest = UINT64_MAX;
  for (int symmetry = 0; symmetry < geometry.symmetry_count(); ++symmetry) {
    std::uint64_t hash = 0;
    for (const go::Game::Step& step : game.steps()) {
      const go::Move move = std::get<go::Game::Play>(step).move;
      hash = derive_seed(hash, move == go::kPass ? go::kPass : geometry.symmetry(symmetry)[move]);
    }
    lowest = std::min(lowest, hash);
  }
  return lowest;
}

// With openings nothing is replayed, since both games of a pair must start from the same position.
GameQueue::GameQueue(const MatchConfig& config, GameObserver on_game)
    : games_(config.games),
      max_replays_(config.opening ? 0 : kMaxReplays),
      on_game_(std::move(on_game)) {
  for (const MatchGame& game : config.played) {
    played_.insert(game.number);
    game_keys_.insert(game_key(game.game));
    tally_.add(game.first_player_outcome);
  }
}

std::optional<Attempt> GameQueue::next() {
  const std::scoped_lock lock(mutex_);
  return take_next();
}

std::optional<Attempt> GameQueue::record(Attempt attempt, MatchGame game) {
  const std::scoped_lock lock(mutex_);
  if (is_called_off_) return std::nullopt;
  game.is_distinct = game_keys_.insert(game_key(game.game)).second;
  if (!game.is_distinct && !game.is_lost_on_time() && attempt.replays < max_replays_) {
    return Attempt{attempt.number, attempt.replays + 1};
  }
  tally_.add(game.first_player_outcome);
  is_called_off_ = on_game_ && !on_game_(game, tally_);
  return take_next();
}

bool GameQueue::is_called_off() const {
  const std::scoped_lock lock(mutex_);
  return is_called_off_;
}

GameTally GameQueue::tally() const {
  const std::scoped_lock lock(mutex_);
  return tally_;
}

std::optional<Attempt> GameQueue::take_next() {
  while (played_.contains(next_number_)) ++next_number_;
  if (is_called_off_ || next_number_ >= games_) return std::nullopt;
  return Attempt{next_number_++};
}

}  // namespace kiai::match
