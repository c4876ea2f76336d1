// The rules by which a game against kiai goes from one state to the next. What is taken back stays
// in the record as a variation.
#pragma once

#include "app/match/match_state.h"
#include "library/game/edits.h"

namespace kiai::app {

class MatchEdit {
 public:
  // Throws UsageError if the record is no such game.
  explicit MatchEdit(library::Edit& edit);

  MatchState& state() { return state_; }
  bool is_humans_turn() const;

  // For the player whose turn it is, who has thought for so long and may lose on time by that.
  // Throws UsageError if the move is not allowed.
  void play(go::Move move, double seconds);
  void play_for_engine(go::Move move, bool is_hopeless, double seconds);
  // After the player's move has been judged, or its lesson seen.
  void go_on();
  // `how` is SGF's: R for a resignation, and T for time.
  void lose(go::Color loser, char how);
  void toggle_dead(go::Point point);
  void accept_count();

  // Takes back the game's end if it has ended, and otherwise the player's last move.
  void undo();

  // Puts the state into the record.
  void commit();

 private:
  void finish(const std::string& result);
  void reopen();

  library::Edit& edit_;
  const library::SavedGame& game_;
  MatchState state_;
  int node_;
};

// The node before the player's last move, if there was one.
std::optional<int> before_last_move(const library::SavedGame& game, const MatchState& state);

}  // namespace kiai::app
