#pragma once

#include <string>

#include "experiment/results.h"

namespace kiai::experiment {

// Each variant's gain over the baseline, with its interval and its seeds, as SVG that needs no
// other file.
std::string experiment_chart(const ExperimentResults& results);

}  // namespace kiai::experiment
