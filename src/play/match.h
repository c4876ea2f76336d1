// Matches between two players, each a net or another program.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <variant>

#include "backend/backend.h"
#include "go/game.h"
#include "play/elo.h"
#include "search/params.h"

namespace kiai {

struct NetPlayer {
  Backend* backend = nullptr;
  NetHandle net;
  SearchParams search;
  int visits = 200;
};

struct GtpPlayer {
  std::string command;
  double timeout_seconds = 600;  // For one reply.
};

using Player = std::variant<NetPlayer, GtpPlayer>;

struct MatchConfig {
  BoardSize size;
  Rules rules;
  int games = 100;
  int threads = 1;
  std::uint64_t seed = 0;
  // If set, every thread polls it. Games that are under way when it says so are dropped.
  std::function<bool()> should_stop;
};

struct MatchGame {
  int number = 0;  // From 0. The first player has Black in the even ones.
  Game game;
  std::string result;  // As in SGF.
  float first_player_outcome = 0;
  bool is_distinct = true;  // False only when a tiny board has run out of new games.

  bool first_is_black() const { return number % 2 == 0; }
};

// A game that repeats an earlier one, even turned or mirrored, is replayed. `on_game`, if set, is
// called for each game that counts, one call at a time, with the tally so far, and ends the match
// early by returning false.
using GameObserver = std::function<bool(const MatchGame&, const Tally&)>;

// The tally is the first player's.
Tally play_match(const Player& first, const Player& second, const MatchConfig& config,
                 const GameObserver& on_game);

}  // namespace kiai
