#include "engine/play_settings.h"

#include <fmt/format.h>

#include <climits>
#include <cmath>

#include "base/options/options.h"

namespace kiai::engine {
namespace {

void declare_forced_komi(Options& options, std::optional<float>& komi) {
  const auto parse = [&komi](std::string_view text) {
    const std::optional<float> points = parse_number<float>(text);
    if (points ? std::fabs(*points) > go::kMaxKomi : to_lower(text) != "none") return false;
    komi = points;
    return true;
  };
  options.add({"forced-komi", Option::Kind::kText,
               fmt::format("none, or a number from {} to {}", -go::kMaxKomi, go::kMaxKomi),
               "A komi that holds whatever the controller or a record says", parse,
               [&komi] { return komi ? fmt::format("{}", *komi) : "none"; }});
}

void declare_move_drawing(Options& options, PlaySettings& settings) {
  options.begin_group("Choosing the move");
  options.add("temperature", settings.temperature, {0, 5},
              "How freely moves are drawn; 0 plays the best");
  options.add("early-temperature", settings.early_temperature, {0, 5},
              "The temperature at the first move");
  options.add("temperature-half-life", settings.temperature_half_life, {0.1F, 1e5F},
              "Moves of a 19x19 game in which the temperature goes half way from early to late");
  options.add_or_none(
      "early-moves", settings.early_moves, INT_MAX,
      "Keep the early temperature for so many moves, then drop it; with none it fades");
  options.add("temperature-below", settings.temperature_below, {0, 1},
              "The temperature only changes the odds of moves that are less likely than this");
  options.add("least-visits", settings.least_visits, {0, INT_MAX},
              "A move with fewer visits is not drawn");
  options.add("move-root-noise", settings.engine.analysis.search.wide_root_noise, {0, 5},
              "How much more widely the root searches for a move to play");
}

void declare_imitation(Options& options, PlaySettings& settings) {
  options.begin_group(kHumanGroup);
  options.add("human-share", settings.human_share, {0, 1},
              "Share of moves that are drawn from the human-style net, given a profile");
  options.add_flag("human-ignore-pass", settings.human_ignores_pass,
                   "Leave it to the search when to pass");
  options.add("human-tolerance", settings.human_tolerance, {0, 1e9F},
              "The loss of utility that makes a human move e times less likely");
  options.add("human-exploration", settings.human_exploration, {0, 1},
              "Share of the search that only finds out what human moves lose");
  options.add("human-cpuct", settings.human_cpuct, {0, 1000},
              "PUCT's weight on exploring in that share of the search");
  options.add("human-cpuct-growth", settings.human_cpuct_growth, {0, 1000},
              "Adds this times the square root of the visits to human-cpuct");
}

}  // namespace

PlaySettings PlaySettings::of(Dialect dialect) {
  PlaySettings settings;
  settings.engine.dialect = dialect;
  if (dialect == Dialect::kKiai) return settings;

  settings.rules.komi = 7.5F;
  settings.time.lag = 1;
  settings.draw_moves_like(dialect);
  if (dialect == Dialect::kKataGo) {
    settings.rules.suicide = true;
    settings.ponder_visits = std::int64_t{1} << 50;  // As KataGo writes "no limit".
    settings.resign_below = 0.05F;
    settings.resign_margin = settings.resign_after = 0;
  } else {
    settings.ponder = true;
    settings.resign_below = 0.1F;
    settings.resign_turns = 1;
    settings.resign_after = 0.25F;
    settings.analysis_ignores_history = false;
  }
  return settings;
}

void PlaySettings::draw_moves_like(Dialect dialect) {
  const bool is_katago = dialect == Dialect::kKataGo;
  temperature = is_katago ? 0.1F : 0;
  early_temperature = is_katago ? 0.5F : 0;
  least_visits = dialect == Dialect::kLeelaZero ? 2 : 0;
  human_share = is_katago ? 0 : 1;
  human_ignores_pass = keeps_human_variety = !is_katago;
}

void PlaySettings::declare(Options& options) {
  options.begin_group(kStrengthGroup);
  declare_level(options, level);
  options.begin_group("The game");
  go::declare_board_size(options, size);
  go::declare_ruleset(options, rules);
  declare_forced_komi(options, forced_komi);
  engine.declare(options);

  options.begin_group("Time");
  time.declare(options);
  options.add_flag("ponder", ponder, "Search on the opponent's time");
  options.add_or_auto("ponder-visits", ponder_visits, INT64_MAX,
                      "The most visits while pondering; auto is as many as a move may have");
  options.add_or_none("ponder-playouts", ponder_playouts, INT64_MAX,
                      "The most new visits while pondering");
  options.add("ponder-seconds", ponder_seconds, {0, 1e30}, "The most time to ponder on one move");
  options.add("effort-after-pass", effort_after_pass, {0, 1},
              "Share of the usual search after the opponent's pass");
  options.add("effort-after-two-passes", effort_after_two_passes, {0, 1},
              "Share of the usual search after the opponent has passed twice running");
  options.add("effort-when-winning", effort_when_winning, {0, 1},
              "Share of the usual search in a won game");
  options.add("winning-above", winning_above, {0, 1}, "The win rate above which a game is won");

  options.begin_group("Resigning");
  options.add_flag("resign", resign, "Resign hopeless games");
  options.add("resign-below", resign_below, {0, 1}, "The win rate below which a turn is hopeless");
  options.add("resign-turns", resign_turns, {1, 1000}, "Hopeless turns in a row before resigning");
  options.add("resign-margin", resign_margin, {0, 1000},
              "Play on while behind by fewer points than this");
  options.add("resign-after", resign_after, {0, 1},
              "Moves for each point of the board before a turn can be hopeless");

  declare_move_drawing(options, *this);
  declare_imitation(options, *this);

  options.begin_group(kSearchGroup);
  options.add_flag("handicap-play", handicap_play,
                   "As White, assume a playout advantage that grows with the handicap");
  options.add_flag("dynamic-komi", dynamic_komi,
                   "Let a net with a fixed komi assume one that keeps a handicap game close");
  options.add_flag("analysis-ignore-history", analysis_ignores_history,
                   "While analysing, hide the moves before the root from the net");

  options.begin_group(kClientGroup);
  options.add_text("engine-name", name, "TEXT", "The name to report, if not the dialect's");
  options.add_flag("chat", chat, "Write each move's estimate to stderr for gtp2ogs's game chat");
  options.add_flag("quiet", quiet, "Write no search summaries to stderr");
}

search::SearchLimits PlaySettings::ponder_limits() const {
  // A limit on visits is a limit on strength, so it holds here too.
  search::SearchLimits limits{.visits = engine.limits().visits, .seconds = ponder_seconds};
  if (ponder_visits) limits.visits = *ponder_visits;
  if (ponder_playouts) limits.playouts = *ponder_playouts;
  return limits;
}

}  // namespace kiai::engine
