// What an experiment's file asks for.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/io/files.h"
#include "base/options/options.h"
#include "go/rules/rules.h"
#include "mcts/params.h"
#include "train/recipe/request.h"

namespace kiai::experiment {

// The key of a variant's command, which is no setting of a recipe.
inline constexpr const char* kLearnerKey = "learner";

struct Variant {
  std::string name;              // Any UTF-8 without control characters.
  train::RecipeRequest request;  // The base with this variant's changes.
  Settings changes;              // Those changes, for the report.
  std::string learner;           // A command that stands in for `kiai train`, if any.

  train::RecipeRequest request_for(std::int64_t seed) const;
};

// How the final nets play each other, apart from the number of games.
struct RatingSettings {
  go::BoardSize size;
  go::Rules rules;
  int visits = 32;
  mcts::SearchParams search;

  void declare(Options& options);
  // Names the stored games of these settings, through its hash, so its form must never change.
  std::string identity() const;
};

struct ExperimentPlan {
  static constexpr int kVersion = 1;
  static constexpr std::size_t kMaxRuns = 256;
  static constexpr std::size_t kMaxAnchors = 16;
  static constexpr std::size_t kMaxNameBytes = 100;

  train::RecipeRequest base;      // Always has `minutes`.
  std::vector<Variant> variants;  // In the file's order. The first is the baseline.
  std::vector<std::int64_t> seeds{1, 2, 3};
  std::vector<std::string> anchors;  // Nets or gtp:COMMAND.
  RatingSettings rating;
  int rating_games = 400;  // For each net.

  // Also reads the teachers. Throws UsageError, naming the line or the variant.
  static ExperimentPlan parse(std::string_view toml);
  static ExperimentPlan read(const Path& file);

  // Whether the clock may end a run, so that whatever shares the machine changes what it learns.
  bool is_timed() const;
};

}  // namespace kiai::experiment
