// Everything that a user can set in a playing or analysing engine. Command lines, KataGo's config
// files and the protocols' own setters all end at these declarations.
#pragma once

#include <cstdint>
#include <string>

#include "go/rules/rules.h"
#include "search/pool/analysis.h"

namespace kiai::engine {

// Whose habits the engine has where they differ: its name, its defaults and its stderr.
enum class Dialect : std::uint8_t { kKiai, kKataGo, kLeelaZero };

// Declares `dialect`.
void declare_dialect(Options& options, Dialect& dialect);

// Declares `threads` and `batch`.
void declare_layout(Options& options, search::PoolLayout& layout);

enum class Perspective : std::uint8_t { kSideToMove, kBlack, kWhite };

// What both GTP and JSON analysis take.
struct EngineSettings {
  Dialect dialect = Dialect::kKiai;
  std::string version;  // Empty for the dialect's.
  search::AnalysisSettings analysis;
  search::PoolLayout layout;
  // With 0, that limit is not set.
  std::int64_t visits = 0;
  std::int64_t playouts = 0;
  double seconds = 0;
  Perspective perspective = Perspective::kSideToMove;
  int variation_length = 15;
  float wide_root_noise = 0.04F;  // While analysing; moves are chosen with `analysis`'s own.
  std::string human_profile;
  std::int64_t seed = 0;

  void declare(Options& options);

  // The one that was set, or else that of the release whose protocols the dialect speaks.
  std::string reported_version() const;

  // Whether any limit is set.
  bool is_limited() const { return visits > 0 || playouts > 0 || seconds > 0; }
  search::SearchLimits limits() const;
};

// +1 if `perspective` reports from `to_move`'s view, and -1 if from the opponent's.
int view_sign(Perspective perspective, go::Color to_move);

}  // namespace kiai::engine
