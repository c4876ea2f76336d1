// What a deep search of one position is asked to do.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <vector>

#include "mcts/params.h"
#include "net/inputs/codec.h"

namespace kiai::search {

// The search ends at the first of these, but always evaluates its root.
struct SearchLimits {
  static constexpr std::int64_t kUnlimited = std::numeric_limits<std::int64_t>::max();

  std::int64_t visits = kUnlimited;    // Those kept from earlier searches count.
  std::int64_t playouts = kUnlimited;  // New visits.
  double seconds = std::numeric_limits<double>::infinity();
};

// Keeps `color` off `moves`, or with `only` on them, for the first `until_depth` moves of each
// line.
struct MoveFilter {
  go::Color color = go::Color::kBlack;
  std::vector<go::Move> moves;
  int until_depth = 1;
  bool only = false;

  bool operator==(const MoveFilter&) const = default;
};

struct AnalysisSettings {
  mcts::SearchParams search = mcts::SearchParams::for_strength();
  float optimism = 1;
  float root_optimism = 0.2F;
  float playout_advantage = 0;
  bool conservative_pass = true;
  bool ignore_history = false;
  bool ladder_guard = true;
  bool komi_correction = true;
  int symmetry = -1;  // Below 0, each position gets one at random.
  int memory_mb = 1024;
  // For a SAI net. The first two shares of each are for `engine_color`, and SAI's by default.
  mcts::ScoreSeeking seeking{.lambda = {0.5F, 0.3F, 0, 0}, .mu = {0.05F, 0.03F, 0, 0}};

  // Not options: they belong to one search.
  go::Color advantaged = go::Color::kEmpty;  // By playout_advantage; kEmpty for the root's player.
  go::Color engine_color = go::Color::kEmpty;  // kEmpty in an analysis, which plays both.
  std::optional<float> assumed_komi;
  std::optional<net::HumanProfile> profile;
  std::vector<MoveFilter> filters;
  std::vector<float> root_policy;  // By point, then the pass. If given, it stands in for the net's.
  // For judging dead stones where the root's pass ends the game. Only a clock should limit it.
  double judge_seconds = std::numeric_limits<double>::infinity();
  bool tracks_ownership = false;
  std::uint64_t seed = 0;

  void declare(Options& options);
};

}  // namespace kiai::search
