#include "play/schedule.h"

#include <algorithm>

#include "base/random.h"

namespace kiai {
namespace {

// A tiny board has only so many games, so in the end a repeat has to count.
constexpr int kMaxReplays = 16;

}  // namespace

std::uint64_t fingerprint(const Game& game) {
  const Geometry& geometry = game.position().board().geometry();
  std::uint64_t lowest = UINT64_MAX;
  for (int symmetry = 0; symmetry < geometry.symmetry_count(); ++symmetry) {
    std::uint64_t hash = 0;
    for (const Game::Step& step : game.steps()) {
      const Move move = std::get<Game::Play>(step).move;
      hash = derive_seed(hash, move == kPass ? kPass : geometry.symmetry(symmetry)[move]);
    }
    lowest = std::min(lowest, hash);
  }
  return lowest;
}

std::optional<Fixture> Schedule::next() {
  const std::scoped_lock lock(mutex_);
  return take_next();
}

std::optional<Fixture> Schedule::record(Fixture fixture, MatchGame game) {
  const std::scoped_lock lock(mutex_);
  if (is_called_off_) return std::nullopt;
  game.is_distinct = fingerprints_.insert(fingerprint(game.game)).second;
  if (!game.is_distinct && fixture.replays < kMaxReplays) {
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

Tally Schedule::tally() const {
  const std::scoped_lock lock(mutex_);
  return tally_;
}

std::optional<Fixture> Schedule::take_next() {
  if (is_called_off_ || handed_out_ == games_) return std::nullopt;
  return Fixture{handed_out_++};
}

}  // namespace kiai
