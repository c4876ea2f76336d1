// An experiment's results as a table and as data. In both, the user's text stays text.
#pragma once

#include <string>

#include "train/experiment_results.h"

namespace kiai {

std::string experiment_table(const ExperimentResults& results);  // Markdown.
std::string experiment_json(const ExperimentResults& results);

}  // namespace kiai
