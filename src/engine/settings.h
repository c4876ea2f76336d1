// Everything that a user can set in a playing or analysing engine. Command lines, KataGo's config
// files and the protocols' own setters all end at these declarations.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "go/rules/rules.h"
#include "search/pool/analysis.h"

namespace kiai::engine {

// Which engine kiai answers as. That decides its name, its defaults and what it writes to stderr.
enum class Dialect : std::uint8_t { kKiai, kKataGo, kLeelaZero };

// Headings in the help, which the engine's commands share.
inline constexpr const char* kDeviceGroup = "Net and device";
inline constexpr const char* kStrengthGroup = "Strength";
inline constexpr const char* kClientGroup = "What the client sees";
inline constexpr const char* kSearchGroup = "Search";
inline constexpr const char* kHumanGroup = "Playing like a person";

// Declares `dialect`.
void declare_dialect(Options& options, Dialect& dialect);

// Declares `cache-mb`.
void declare_cache(Options& options, int& megabytes);

// Declares `threads` and `batch`.
void declare_layout(Options& options, search::PoolLayout& layout);

enum class Perspective : std::uint8_t { kSideToMove, kBlack, kWhite };

// What both GTP and JSON analysis take.
struct EngineSettings {
  Dialect dialect = Dialect::kKiai;
  std::string version;  // Empty for the dialect's.
  search::AnalysisSettings analysis;
  search::PoolLayout layout;
  // Limits on one search.
  std::optional<std::int64_t> visits;
  std::optional<std::int64_t> playouts;
  std::optional<double> seconds;
  Perspective perspective = Perspective::kSideToMove;
  int variation_length = 15;
  float wide_root_noise = 0.04F;  // While analysing; moves are chosen with `analysis`'s own.
  std::string human_profile;
  std::optional<std::int64_t> seed;  // Without one, it is drawn.

  void declare(Options& options);

  // The one that was set, or else that of the release whose protocols the dialect speaks.
  std::string reported_version() const;

  // Whether any limit is set.
  bool is_limited() const { return visits || playouts || seconds; }
  search::SearchLimits limits() const;
};

// +1 if `perspective` reports from `to_move`'s view, and -1 if from the opponent's.
int view_sign(Perspective perspective, go::Color to_move);

}  // namespace kiai::engine
