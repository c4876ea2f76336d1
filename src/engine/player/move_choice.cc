#include "engine/player/move_choice.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <vector>

#include "engine/player/handicap_play.h"
#include "play/move_temperature.h"

namespace kiai::engine {
namespace {

// By point, then the pass.
using Odds = std::vector<float>;

std::size_t slot_of(go::Move move, const Odds& odds) {
  return move == go::kPass ? odds.size() - 1 : move;
}

// False if there is nothing to scale.
bool scale_to_total(std::span<float> odds, float total) {
  const float sum = std::accumulate(odds.begin(), odds.end(), 0.0F);
  if (sum <= 0) return false;
  for (float& chance : odds) chance = chance / sum * total;
  return true;
}

float temperature_of(const Turn& turn, const PlaySettings& settings) {
  // The settings give the half-life in moves on 19x19. With `early_moves` there is a step instead.
  const float half_life =
      settings.early_moves > 0 ? 0 : settings.temperature_half_life / go::kMaxSide;
  const play::MoveTemperature temperature{settings.early_temperature, settings.temperature,
                                          half_life};
  const auto moves = static_cast<int>(turn.game.steps().size());
  return temperature.at(moves - settings.early_moves, turn.position.size());
}

Odds only_the_best(const Turn& turn) {
  Odds odds(turn.position.board().area() + 1);
  odds[slot_of(turn.report.best_move, odds)] = 1;
  return odds;
}

// A move that leads by its lower confidence bound counts as if it had had the visits that would
// make it as sure a favourite: an error falls with their square root. KataGo's temperatures assume
// this gain, which it caps at 5 squared.
float merit_by_bound(const search::AnalysisReport& report) {
  const search::MoveReport& best = report.moves.front();
  float merit = best.merit;
  for (const search::MoveReport& rival : report.moves) {
    const float lead = best.utility_bound - rival.utility_bound;
    const float margin = rival.stats.utility - rival.utility_bound;
    if (lead <= 0 || margin <= 0) continue;
    const float gain = (margin + lead) / (margin + lead / 5);
    merit = std::max(merit, gain * gain * rival.merit);
  }
  return merit;
}

// By merit, or by the net's policy if the search visited no move.
Odds search_odds(const Turn& turn, const PlaySettings& settings) {
  const search::AnalysisReport& report = turn.report;
  Odds odds(turn.position.board().area() + 1);
  if (report.moves.empty() && settings.least_visits == 0) {
    for (const go::Move move : report.choices) {
      odds[slot_of(move, odds)] = std::max(report.policy[slot_of(move, odds)], 0.0F);
    }
  }
  const bool is_by_bound = settings.engine.analysis.search.chooses_by_lcb &&
                           settings.engine.dialect != Dialect::kLeelaZero;
  for (const search::MoveReport& move : report.moves) {
    if (move.edge_visits < settings.least_visits) continue;
    const bool is_raised = is_by_bound && &move == &report.moves.front();
    odds[slot_of(move.move, odds)] = is_raised ? merit_by_bound(report) : move.merit;
  }
  return scale_to_total(odds, 1) ? odds : only_the_best(turn);
}

// People's policy, times exp(utility / tolerance), as in piKL (Jacob et al., 2022). A move that was
// not searched is taken to be as good as the mean of those that were.
Odds human_odds(const search::AnalysisReport& report, float tolerance) {
  Odds odds(report.human_policy.size());
  float mean = 0;
  for (const search::MoveReport& move : report.human_moves) {
    mean += move.stats.utility / static_cast<float>(report.human_moves.size());
  }
  std::vector<float> utilities(odds.size(), mean);
  for (const search::MoveReport& move : report.human_moves) {
    utilities[slot_of(move.move, odds)] = move.stats.utility;
  }
  const float best = std::ranges::max(utilities);
  for (const go::Move move : report.choices) {
    const std::size_t slot = slot_of(move, odds);
    odds[slot] = std::max(report.human_policy[slot], 0.0F) *
                 std::exp((utilities[slot] - best) / std::max(tolerance, 1e-6F));
  }
  return odds;
}

void mix_in_human_odds(Odds& odds, const search::AnalysisReport& report,
                       const PlaySettings& settings) {
  Odds human = human_odds(report, settings.human_tolerance);
  // People pass too erratically to imitate.
  const bool keeps_pass = settings.human_ignores_pass;
  if (keeps_pass) human.back() = odds.back();
  const std::span<float> imitated = std::span(human).first(human.size() - (keeps_pass ? 1 : 0));
  if (!scale_to_total(imitated, keeps_pass ? 1 - odds.back() : 1)) return;
  for (std::size_t i = 0; i < odds.size(); ++i) {
    odds[i] = std::lerp(odds[i], human[i], settings.human_share);
  }
}

}  // namespace

std::vector<float> move_odds(const Turn& turn, const PlaySettings& settings) {
  const bool imitates = !turn.report.human_policy.empty();
  const float temperature = std::max(temperature_of(turn, settings), play::kColdestTemperature);
  const bool takes_best =
      temperature == play::kColdestTemperature &&
      (imitates ? settings.keeps_human_variety : settings.temperature_below == 1);
  Odds odds = takes_best ? only_the_best(turn) : search_odds(turn, settings);
  if (imitates) mix_in_human_odds(odds, turn.report, settings);
  if (takes_best) return odds;
  play::apply_temperature(odds, temperature, settings.temperature_below);
  scale_to_total(odds, 1);
  return odds;
}

go::Move choose_move(const Turn& turn, const PlaySettings& settings, Random& random) {
  const Odds odds = move_odds(turn, settings);
  // A move that is certain uses up no random number.
  const auto certain = std::ranges::find(odds, 1.0F);
  const auto slot = certain != odds.end() ? certain - odds.begin() : random.weighted(odds);
  return slot + 1 == std::ssize(odds) ? go::kPass : static_cast<go::Move>(slot);
}

bool is_hopeless(const Turn& turn, const PlaySettings& settings, std::optional<float> net_komi) {
  const search::NodeStats& best = turn.best_stats();
  if (!settings.resign || best.win_rate >= settings.resign_below) return false;

  // Early win rates mean little, above all for White in a handicap game.
  const bool is_white = turn.color() == go::Color::kWhite;
  const float earliest = settings.resign_after + (is_white ? head_start_of(turn.game) / 200 : 0);
  if (progress_of(turn.game) < std::min(earliest, std::max(settings.resign_after, 0.6F)))
    return false;

  if (turn.traits.has_score) {
    // The net expects good play, but a weak level's opponent may give away as much as it does.
    const float luck = settings.level.miss_chance * turn.position.board().area() / 2;
    const float head_start = is_white ? head_start_left(turn.game) : 0;
    return best.lead < -settings.resign_margin - head_start - luck;
  }
  // The net may despair only because it has the komi wrong.
  const float unseen_points =
      net_komi ? go::sign_of(turn.color()) * (*net_komi - white_compensation(turn.game)) : 0;
  return unseen_points <= 0.5F || progress_of(turn.game) > 0.9F;
}

}  // namespace kiai::engine
