// Hands out the games of a match and counts their results. Safe from any thread.
#pragma once

#include <mutex>
#include <optional>
#include <unordered_set>

#include "match/match.h"

namespace kiai::match {

struct Fixture {
  int number = 0;
  int replays = 0;  // Earlier tries, each of which repeated another game.
};

// Equal for games whose moves are the same, as they are or turned or mirrored.
std::uint64_t fingerprint(const go::Game& game);

class Schedule {
 public:
  Schedule(const MatchConfig& config, GameObserver on_game);

  // Empty once every game has been handed out.
  std::optional<Fixture> next();

  // Returns what to play next: `fixture` again, if its game repeated another.
  std::optional<Fixture> record(Fixture fixture, MatchGame game);

  // Whether the observer has ended the match.
  bool is_called_off() const;
  GameTally tally() const;

 private:
  std::optional<Fixture> take_next();

  const int games_;
  const int max_replays_;
  const GameObserver on_game_;
  mutable std::mutex mutex_;
  std::unordered_set<int> played_;  // In an earlier sitting.
  int next_number_ = 0;
  bool is_called_off_ = false;
  GameTally tally_;
  std::unordered_set<std::uint64_t> fingerprints_;
};

}  // namespace kiai::match
