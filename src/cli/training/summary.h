// What `kiai train` and `kiai serve` say at their end, as whole lines.
#pragma once

#include <string>

#include "train/training.h"

namespace kiai::cli {

std::string summary_of(const train::TrainingReport& report, const Path& directory);

}  // namespace kiai::cli
