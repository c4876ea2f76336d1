// What `kiai train` and `kiai serve` say at their end.
#pragma once

#include "train/training.h"

namespace kiai::cli {

void print_summary(const train::TrainingReport& report, const Path& directory);

}  // namespace kiai::cli
