// What a game against kiai keeps in its record besides the moves, so that it goes on after a
// restart and is the same in every page. docs/formats.md describes it.
#pragma once

#include <optional>
#include <string>

#include "app/json.h"
#include "library/game/saved_game.h"

namespace kiai::app {

struct MatchState {
  enum class Phase : std::uint8_t {
    kPlaying,
    kJudging,  // The player's last move is being searched, in a teaching game.
    kLesson,   // It lost too much, and the player may take it back.
    kCounting,
    kFinished,
  };

  go::Color human = go::Color::kBlack;
  std::string level;
  std::string net_id;
  std::string net_name;
  std::string net_identity;
  std::string clock = "none";  // As parse_time_control takes it.
  double teaches_above = 0;    // In points lost; 0 for no teaching.
  std::int64_t started = 0;    // In milliseconds since 1970.

  Phase phase = Phase::kPlaying;
  std::optional<library::NodeId> at;  // Without it, the end of the main line.
  // Counts the changes. A page sends it with each action, so a stale or repeated one does nothing.
  std::int64_t serial = 0;
  int hopeless_turns = 0;                      // The engine's, in a row.
  bool plays_out = false;                      // The player has refused its resignation.
  std::optional<std::vector<go::Point>> dead;  // Once they are judged.
  Json lesson;                                 // As verdict_json gives it.

  int node_in(const library::SavedGame& game) const;
  bool is_turn_of(go::Color color, const library::SavedGame& game) const;
};

std::string_view phase_name(MatchState::Phase phase);
// Throws UsageError for any other text.
MatchState::Phase parse_phase(std::string_view name);

// Throws UsageError if the text is no such state, or is from a newer kiai.
MatchState parse_match_state(std::string_view text);
MatchState read_match_state(const go::SgfNode& root);
void write_match_state(const MatchState& state, go::SgfNode& root);

}  // namespace kiai::app
