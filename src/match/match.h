// Matches between two players, each a net or another program.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <variant>
#include <vector>

#include "backend/model.h"
#include "go/rules/game.h"
#include "match/elo/elo.h"
#include "mcts/params.h"
#include "play/move_temperature.h"
#include "play/openings.h"
#include "search/clock/time_control.h"

namespace kiai::match {

struct NetPlayer {
  backend::Model model;
  mcts::SearchParams search;
  int visits = 200;
  play::MoveTemperature temperature;
};

struct GtpPlayer {
  std::string command;
  double timeout_seconds = 600;  // For one reply.
};

using Player = std::variant<NetPlayer, GtpPlayer>;

// The moves that a player chose, and the time that they took without any simulated lag.
struct Thinking {
  int moves = 0;
  double seconds = 0;

  bool operator==(const Thinking&) const = default;
};

struct MatchGame {
  int number = 0;  // From 0. The first player has Black in the even ones.
  go::Game game;
  std::string result;  // As in SGF.
  float first_player_outcome = 0;
  bool is_distinct = true;
  std::array<Thinking, 2> thinking{};  // The first player's, then the second's.

  bool first_is_black() const { return number % 2 == 0; }
  bool is_lost_on_time() const { return result.ends_with("+T"); }
};

struct MatchConfig {
  go::BoardSize size;
  go::Rules rules;
  int games = 100;
  int threads = 1;
  std::uint64_t seed = 0;
  // If set, every thread polls it. Games that are under way when it says so are dropped.
  std::function<bool()> should_stop;
  // If set, any thread may ask it for the opening of games 2 * pair and 2 * pair + 1.
  std::function<play::Opening(int pair)> opening;
  // Nets' games are counted as in training, with no judge of dead stones. The referee heeds this
  // only under rules that count every stone as alive.
  bool counts_exactly = false;
  // Only GTP engines can play on a clock.
  search::TimeControl time_control;
  // Each move is charged a random part of this beyond its own time.
  double max_lag = 0;
  // The games from before the match was interrupted. They count, and are not played again.
  std::vector<MatchGame> played;
};

// Called for each new game that counts, one call at a time, with the tally so far. It ends the
// match early by returning false.
using GameObserver = std::function<bool(const MatchGame&, const GameTally&)>;

// Returns the first player's tally. Without openings, a game that repeats an earlier one, even
// turned or mirrored, is replayed, unless it was lost on time. `on_game` may be empty.
GameTally play_match(const Player& first, const Player& second, const MatchConfig& config,
                     const GameObserver& on_game);

}  // namespace kiai::match
