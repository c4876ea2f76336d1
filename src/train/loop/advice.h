// Warnings about runs that are going, or are about to go, badly. Each is empty if all is well.
#pragma once

#include <span>
#include <string>

#include "train/checkpoint/checkpoint.h"
#include "train/recipe/recipe.h"

namespace kiai::train {

// `run` still has the recipe that it was last trained with, and `recipe` is to follow.
std::string warning_about_resuming(const RunState& run, const Recipe& recipe);

// Of a run's nets, oldest first.
std::string warning_about_stalling(std::span<const data::NetEntry> nets);

}  // namespace kiai::train
