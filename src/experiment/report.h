// An experiment's results as a table and as data. In both, the user's text stays text.
#pragma once

#include <string>

#include "experiment/results.h"

namespace kiai::experiment {

std::string experiment_table(const ExperimentResults& results);  // Markdown.
std::string experiment_json(const ExperimentResults& results);

}  // namespace kiai::experiment
