// What an experiment has found.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "experiment/trial.h"
#include "match/elo/pool_ratings.h"

namespace kiai::experiment {

enum class Finding : std::uint8_t {
  kBaseline,
  kStronger,
  kWeaker,
  kNoDifference,
  kTooFewSeeds,  // Of this variant or the baseline, to know how much seeds differ.
  kFailed,       // No run finished.
};

std::string_view describe_finding(Finding finding);

// Elo counts from the first anchor, or without anchors from the baseline's mean.
struct ExperimentResults {
  struct Run {
    std::int64_t seed = 0;
    double elo = 0;
    TrialResult cost;
  };

  struct Row {
    Variant variant;
    std::vector<Run> runs;
    int failed_runs = 0;
    match::EloDifference rating;
    std::optional<match::EloDifference> gain;  // Over the baseline.
    Finding finding = Finding::kFailed;
  };

  struct Anchor {
    std::string name;
    match::EloDifference rating;
  };

  std::vector<Row> rows;  // The baseline first.
  std::vector<Anchor> anchors;
  std::string conditions;  // A sentence on the cost and the rating games.
  int games = 0;

  // The pool is the plan's anchors and then the trials that have a result. At least one of those
  // must be the baseline's.
  static ExperimentResults of(const ExperimentPlan& plan, std::span<const Trial> trials,
                              std::span<const match::Pairing> pairings);
};

}  // namespace kiai::experiment
