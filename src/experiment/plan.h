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

namespace kiai::experiment {

struct Variant {
  std::string name;  // Any UTF-8 without control characters.
  Settings changes;  // To the base.
};

// How the final nets play each other, apart from the number of games.
struct RatingTerms {
  go::BoardSize size;
  go::Rules rules;
  int visits = 32;
  mcts::SearchParams search;

  void declare(Options& options);
};

struct ExperimentPlan {
  static constexpr int kVersion = 1;
  static constexpr std::size_t kMaxRuns = 256;
  static constexpr std::size_t kMaxAnchors = 16;
  static constexpr std::size_t kMaxNameBytes = 100;

  Settings base;                  // Always has `minutes`.
  std::vector<Variant> variants;  // In the file's order. The first is the baseline.
  std::vector<std::int64_t> seeds{1, 2, 3};
  std::vector<std::string> anchors;  // Nets or gtp:COMMAND.
  RatingTerms rating;
  int rating_games = 400;  // For each net.

  // Throws UsageError, naming the line.
  static ExperimentPlan parse(std::string_view toml);
  static ExperimentPlan read(const Path& file);

  // Whether the clock may end a run, so that whatever shares the machine changes what it learns.
  bool is_timed() const;
  Settings settings_for(const Variant& variant, std::int64_t seed) const;
};

}  // namespace kiai::experiment
