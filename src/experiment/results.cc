#include "experiment/results.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "go/notation.h"

namespace kiai::experiment {
namespace {

Finding judge_gain(match::EloDifference gain, std::size_t fewest_seeds) {
  if (fewest_seeds < 2) return Finding::kTooFewSeeds;
  if (std::fabs(gain.elo) <= gain.margin) return Finding::kNoDifference;
  return gain.elo > 0 ? Finding::kStronger : Finding::kWeaker;
}

std::string describe_conditions(const ExperimentPlan& plan, int jobs, int games) {
  const train::Recipe base = plan.base.recipe();
  const std::string cost = plan.is_timed()
                               ? fmt::format("{} minutes, {} at a time", base.minutes, jobs)
                               : fmt::format("{} steps", base.steps.value_or(0));
  return fmt::format("Runs of {}; rated on {} by {} games at {} visits.", cost,
                     go::format_board_size(plan.rating.size), games, plan.rating.visits);
}

}  // namespace

std::string_view describe_finding(Finding finding) {
  constexpr std::array kWords{"baseline",      "stronger", "weaker", "no measurable difference",
                              "too few seeds", "failed"};
  return kWords[static_cast<std::size_t>(finding)];
}

ExperimentResults ExperimentResults::of(const ExperimentPlan& plan, std::span<const Trial> trials,
                                        std::span<const match::Pairing> pairings) {
  ExperimentResults results;
  for (const Variant& variant : plan.variants) results.rows.push_back({variant});
  std::vector<std::vector<int>> groups(plan.variants.size());
  auto players = static_cast<int>(plan.anchors.size());
  int jobs = 0;
  for (const Trial& trial : trials) {
    Row& row = results.rows[trial.variant()];
    if (trial.result()) {
      row.runs.push_back({.seed = trial.seed(), .cost = *trial.result()});
      groups[trial.variant()].push_back(players++);
      jobs = trial.jobs();
    } else {
      ++row.failed_runs;
    }
  }

  const match::PoolRatings ratings(players, pairings);
  const std::vector<int>& baseline = groups.front();
  const std::vector<int> zero = plan.anchors.empty() ? baseline : std::vector{0};
  const auto rating_of = [&](const std::vector<int>& group) {
    return group == zero ? match::EloDifference() : ratings.difference(group, zero);
  };
  for (int anchor = 0; anchor < std::ssize(plan.anchors); ++anchor) {
    results.anchors.push_back({plan.anchors[anchor], rating_of({anchor})});
  }
  for (std::size_t variant = 0; variant < groups.size(); ++variant) {
    const std::vector<int>& group = groups[variant];
    if (group.empty()) continue;
    Row& row = results.rows[variant];
    for (std::size_t i = 0; i < group.size(); ++i) {
      row.runs[i].elo = ratings.elo(group[i]) - ratings.mean_elo(zero);
    }
    row.rating = rating_of(group);
    if (variant > 0) row.gain = ratings.difference(group, baseline);
    row.finding = row.gain ? judge_gain(*row.gain, std::min(group.size(), baseline.size()))
                           : Finding::kBaseline;
  }
  for (const match::Pairing& pairing : pairings) results.games += pairing.tally.games();
  results.conditions = describe_conditions(plan, jobs, results.games);
  return results;
}

}  // namespace kiai::experiment
