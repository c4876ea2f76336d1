// What a user can set in an engine that plays games through GTP.
#pragma once

#include <optional>

#include "engine/levels.h"
#include "engine/settings.h"
#include "search/time_settings.h"

namespace kiai {

struct PlaySettings {
  EngineSettings engine;
  BoardSize size{19, 19};
  Rules rules;
  std::optional<float> forced_komi;
  TimeSettings time;
  std::string name;  // Empty for the dialect's.
  Level level = numbered_levels().back();

  bool ponder = false;
  std::int64_t ponder_visits = 0;
  std::int64_t ponder_playouts = 0;
  double ponder_seconds = 60;

  bool resign = true;
  float resign_below = 0.02F;  // A win rate.
  int resign_turns = 3;
  float resign_margin = 3;     // Points.
  float resign_after = 0.33F;  // Moves for each point of the board.

  // A move is drawn in proportion to its merit to the power of 1 / temperature. With 0 it is the
  // best.
  float temperature = 0;
  float early_temperature = 0;
  float temperature_half_life = 19;  // Moves on 19x19; fewer on smaller boards.
  float human_share = 1;

  // Shares of the usual search.
  float effort_after_pass = 1;
  float effort_after_two_passes = 1;
  float effort_when_winning = 1;
  float winning_above = 0.975F;  // A win rate.

  bool handicap_play = true;
  bool dynamic_komi = false;

  bool chat = false;
  bool quiet = false;

  // The defaults that users of that engine expect.
  static PlaySettings of(Dialect dialect);

  void declare(Options& options);

  SearchLimits ponder_limits() const;
};

}  // namespace kiai
