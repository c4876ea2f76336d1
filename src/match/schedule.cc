#include "match/schedule.h"

#include <algorithm>
#include <utility>

#include "base/random.h"

namespace kiai::match {
namespace {

// A tiny board has only so many games, so in the end a repeat has to count.
constexpr int kMaxReplays = 16;

}  // namespace

std::uint64_t fingerprint(const go::Game& game) {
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

// A replay would change one game of a pair, and with it the fairness of its opening.
Schedule::Schedule(const MatchConfig& config, GameObserver on_game)
    : games_(config.games),
      max_replays_(config.opening ? 0 : kMaxReplays),
      on_game_(std::move(on_game)) {
  for (const MatchGame& game : config.played) {
    played_.insert(game.number);
    fingerprints_.insert(fingerprint(game.game));
    tally_.add(game.first_player_outcome);
  }
}

std::optional<Fixture> Schedule::next() {
  const std::scoped_lock lock(mutex_);
  return take_next();
}

std::optional<Fixture> Schedule::record(Fixture fixture, MatchGame game) {
  const std::scoped_lock lock(mutex_);
  if (is_called_off_) return std::nullopt;
  game.is_distinct = fingerprints_.insert(fingerprint(game.game)).second;
  if (!game.is_distinct && !game.is_lost_on_time() && fixture.replays < max_replays_) {
    return Fixture{fixture.number, fixture.replays + 1};
  }
  tally_.add(game.first_player_outcome);
  is_called_off_ = on_game_ && !on_game_(game, tally_);
  return take_next();
}

bool Schedule::is_called_off() const {
  const std::scoped_lock lock(mutex_);
  return is_called_off_;
}

GameTally Schedule::tally() const {
  const std::scoped_lock lock(mutex_);
  return tally_;
}

std::optional<Fixture> Schedule::take_next() {
  while (played_.contains(next_number_)) ++next_number_;
  if (is_called_off_ || next_number_ >= games_) return std::nullopt;
  return Fixture{next_number_++};
}

}  // namespace kiai::match
