// An experiment's results as a table, as data and as a chart. In each, the user's text stays text.
#pragma once

#include <string>

#include "experiment/results.h"

namespace kiai::experiment {

std::string experiment_table(const ExperimentResults& results);  // Markdown.
std::string experiment_json(const ExperimentResults& results);
// Each variant's gain over the baseline, with its interval and its seeds, as self-contained SVG.
std::string experiment_chart(const ExperimentResults& results);

}  // namespace kiai::experiment
