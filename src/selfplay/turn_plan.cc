#include "selfplay/turn_plan.h"

#include <algorithm>
#include <cmath>

#include "base/options/options.h"
#include "play/move_temperature.h"

namespace kiai::selfplay {
namespace {

constexpr int kDecidedTurns = 5;

float losers_win_rate(float value) { return std::max(1 - std::fabs(value), 0.0F) / 2; }

}  // namespace

int EffortParams::simulations_when_fast(int simulations) const {
  const int wanted = fast_simulations > 0 ? fast_simulations : simulations / 4;
  return std::min(std::max(wanted, 1), simulations);
}

double EffortParams::mean_simulations(int simulations) const {
  return std::lerp(simulations_when_fast(simulations), simulations, full_share);
}

void EffortParams::declare(Options& options) {
  options.add("full-search-share", full_share, {0.01F, 1},
              "Share of moves that get a full search and are trained on; the rest get a fast one");
  options.add_or_auto("fast-simulations", fast_simulations, 10'000,
                      "Simulations of a fast search; auto is a quarter of a full one's");
  options.add("fast-candidates", fast_candidates, {1, 362}, "Moves that a fast Gumbel root tries");
  options.add_or_none("decided-win-rate", decided_win_rate, 0.5F,
                      "A game counts as decided while the loser's win rate stays below this");
  options.add("decided-simulations", decided_simulations, {1, 10'000},
              "Simulations a move once a game is decided");
  options.add_or_auto("early-root-temperature", early_root_temperature, 10,
                      "The root's temperature at the first move, which fades with a half-life of "
                      "one board width; auto is its usual one");
  options.add_choice("tree-reuse", tree_reuse, {"always", "fast", "never"},
                     "Which searches start from what the last one found");
}

TurnPlan TurnPlanner::plan(int move_count, int simulations, Random& random) const {
  if (move_count < policy_moves_) {
    TurnPlan unsearched{search_};
    unsearched.search.root_noise = 0;
    return unsearched;
  }
  const bool is_full = effort_.full_share == 1 || random.chance(effort_.full_share);
  TurnPlan plan = is_full ? full_turn(move_count, simulations) : fast_turn(simulations);
  shorten_if_decided(plan, random);
  return plan;
}

TurnPlan TurnPlanner::full_turn(int move_count, int simulations) const {
  TurnPlan plan{search_, simulations, true, effort_.tree_reuse == TreeReuse::kAlways};
  if (effort_.early_root_temperature > 0) {
    plan.search.policy_temperature() = play::fade(
        effort_.early_root_temperature, search_.policy_temperature(), 1, move_count, size_);
  }
  return plan;
}

TurnPlan TurnPlanner::fast_turn(int simulations) const {
  TurnPlan plan{search_.without_exploration(), effort_.simulations_when_fast(simulations), false,
                effort_.tree_reuse != TreeReuse::kNever};
  plan.search.gumbel_candidates = effort_.fast_candidates;
  return plan;
}

void TurnPlanner::shorten_if_decided(TurnPlan& plan, Random& random) const {
  if (decided_turns_ < kDecidedTurns) return;
  const float doubt = losers_win_rate(black_value_) / effort_.decided_win_rate;
  const int fewest = std::min(effort_.decided_simulations, plan.simulations);
  plan.simulations =
      fewest + static_cast<int>(doubt * static_cast<float>(plan.simulations - fewest));
  plan.is_recorded = plan.is_recorded && random.chance(0.1 + 0.9 * doubt);
}

void TurnPlanner::observe(float black_value) {
  if (black_value * black_value_ < 0) decided_turns_ = 0;
  const bool is_decided = losers_win_rate(black_value) < effort_.decided_win_rate;
  decided_turns_ = is_decided ? decided_turns_ + 1 : 0;
  black_value_ = black_value;
}

}  // namespace kiai::selfplay
