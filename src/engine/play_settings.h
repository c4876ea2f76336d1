// What a user can set in an engine that plays games through GTP.
#pragma once

#include <optional>

#include "base/options/options.h"
#include "engine/player/levels.h"
#include "engine/settings.h"
#include "search/clock/time_settings.h"

namespace kiai::engine {

struct PlaySettings {
  EngineSettings engine;
  go::BoardSize size{19, 19};
  go::Rules rules;
  std::optional<float> forced_komi;
  search::TimeSettings time;
  std::string name;  // Empty for the dialect's.
  Level level = numbered_levels().back();

  bool ponder = false;
  std::optional<std::int64_t> ponder_visits;  // Without one, a move's limit holds.
  std::optional<std::int64_t> ponder_playouts;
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
  int early_moves = 0;               // If set, the early temperature holds for so many, and ends.
  float temperature_below = 1;       // Likelier moves keep their odds.
  int least_visits = 0;

  // How a human-style net's policy is mixed into those odds.
  float human_share = 1;
  bool human_ignores_pass = true;
  float human_tolerance = 1e9F;  // A loss of this much utility divides a move's odds by e.
  float human_exploration = 0;
  float human_cpuct = 1;
  float human_cpuct_growth = 0;
  // Not an option. Without a temperature, people's moves are drawn as often as people play them;
  // always playing the likeliest, as KataGo then does, is far stronger than the profile.
  bool keeps_human_variety = true;

  // Shares of the usual search.
  float effort_after_pass = 1;
  float effort_after_two_passes = 1;
  float effort_when_winning = 1;
  float winning_above = 0.975F;  // A win rate.

  bool handicap_play = true;
  bool dynamic_komi = false;
  bool analysis_ignores_history = true;

  bool chat = false;
  bool quiet = false;

  // KataGo's parameters that kiai ignores. A client that has set one may read it back.
  Settings ignored_parameters;

  // The defaults that users of that engine expect.
  static PlaySettings of(Dialect dialect);

  // Takes that engine's defaults for how a move is drawn.
  void draw_moves_like(Dialect dialect);

  void declare(Options& options);

  bool corrects_komi() const { return dynamic_komi || engine.analysis.komi_correction; }
  search::SearchLimits ponder_limits() const;
};

}  // namespace kiai::engine
