// Hands out the games of a match and counts their results. Safe from any thread.
#pragma once

#include <mutex>
#include <optional>
#include <unordered_set>

#include "match/match.h"

namespace kiai::match {

// One try at one game of the match.
struct Attempt {
  int number = 0;   // The game's.
  int replays = 0;  // Earlier tries, each of which repeated another game.
};

// Equal for games whose moves are the same, as they are or turned or mirrored.
std::uint64_t game_key(const go::Game& game);

class GameQueue {
 public:
  GameQueue(const MatchConfig& config, GameObserver on_game);

  // Empty once every game has been handed out.
  std::optional<Attempt> next();

  // Returns what to play next: `attempt` again, if its game repeated another.
  std::optional<Attempt> record(Attempt attempt, MatchGame game);

  // Whether the observer has ended the match.
  bool is_called_off() const;
  GameTally tally() const;

 private:
  std::optional<Attempt> take_next();

  const int games_;
  const int max_replays_;
  const GameObserver on_game_;
  mutable std::mutex mutex_;
  std::unordered_set<int> played_;  // The numbers of MatchConfig::played.
  int next_number_ = 0;
  bool is_called_off_ = false;
  GameTally tally_;
  std::unordered_set<std::uint64_t> game_keys_;
};

}  // namespace kiai::match
