// What the list of games, a player's report and the drills need to know of one game. It is small
// and of bounded size, so that thousands stay in memory.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "library/game/saved_game.h"

namespace kiai::library {

// The opening, the middle game and the endgame.
inline constexpr int kPhases = 3;
int phase_of(int move_number, go::BoardSize size);

// Where a drill stands in its schedule. Days count from 1970, on the player's calendar.
struct DrillState {
  int successes = 0;  // In a row.
  int due_day = 0;
  int first_day = 0;  // 0 until it has been tried.
};

DrillState read_drill(const go::SgfNode& node);
void write_drill(const DrillState& state, go::SgfNode& node);

// One of a player's worst moves in a game.
struct Moment {
  NodeId node = 0;
  int number = 0;
  float points_lost = 0;
  review::Kind kind = review::Kind::kOther;
  go::Move played = go::kPass;
  go::Move better = go::kPass;
  DrillState drill;
};

struct Losses {
  int moves = 0;
  float points = 0;

  void add(const Losses& more) {
    moves += more.moves;
    points += more.points;
  }
};

struct SideSummary {
  std::string name;
  std::string rank;
  // These are empty until the game is reviewed by a net that gives a score.
  std::array<Losses, kPhases> by_phase{};        // Of every move.
  std::array<Losses, review::kKinds> by_kind{};  // Of inaccuracies, mistakes and blunders.
  std::vector<Moment> moments;                   // The costliest first.
};

struct GameSummary {
  std::array<SideSummary, 2> sides;  // Black's, then White's.
  std::string day;                   // "2024-03-09", or as much of that as the record gives.
  std::string result;
  std::string event;
  int width = 0;
  int height = 0;
  int moves = 0;
  bool is_reviewed = false;
  bool has_score = false;
  std::string arrival_hash;
  std::int64_t arrival_seconds = 0;
  std::string original_hash;
  std::string match;  // The state of a game against kiai, which the app keeps in the root.
  std::string fault;  // Why the file cannot be read. All else is then empty.

  // Its day, or else the day on which it arrived.
  std::string known_day() const;
  // kEmpty for a draw, and nothing without a result.
  std::optional<go::Color> winner() const;
};

inline constexpr std::string_view kMatchProperty = "XKM";

GameSummary summarise(const SavedGame& game);

// A game by its name: in the library its file's, and in a report the address of its review.
struct ListedGame {
  std::string id;
  GameSummary summary;
};

// The older of two games comes first.
bool is_older(const ListedGame* a, const ListedGame* b);

}  // namespace kiai::library
