// Fits a time predictor to logged searches.
#pragma once

#include "search/clock/time_predictor.h"

namespace kiai::search {

struct TimeFit {
  TimePredictor predictor;
  std::size_t fitted_samples = 0;
  std::size_t held_out_samples = 0;
  // Root mean square errors on the held-out samples: the predictor's, and that of its mean change.
  double error = 0;
  double constant_error = 0;
};

// Holds out the last fifth of the searches: those of one game resemble each other, so a random
// fifth would flatter the fit. Throws if either part has too few samples.
TimeFit fit_time_predictor(std::span<const SearchTrace> searches);

}  // namespace kiai::search
