// Predicts how much a search would still change if it ran as long again. Change is the share of
// the root's visits that would move: the total variation distance of the two distributions.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>

#include "search/clock/time_log.h"

namespace kiai::search {

// Both samples have visits.
double visit_change(const RootSample& before, const RootSample& after);

inline constexpr std::array kTimeFeatureNames{"bias",       "best-share",    "rival-share",
                                              "rival-edge", "recent-change", "fresh-share",
                                              "decidedness"};
using TimeFeatures = std::array<double, kTimeFeatureNames.size()>;

// Of the last sample. Empty unless an earlier one has visits and at most half of its playouts.
std::optional<TimeFeatures> time_features(std::span<const RootSample> trace);

// A logistic model.
struct TimePredictor {
  TimeFeatures weights{};
  double mean_change = 0.1;  // Over the samples that it was fitted to.

  static TimePredictor built_in();
  static TimePredictor read(const Path& path);
  std::string to_toml() const;

  double change(const TimeFeatures& features) const;
};

}  // namespace kiai::search
