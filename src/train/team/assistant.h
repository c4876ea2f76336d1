// The whole of `kiai train --join`.
#pragma once

#include "base/io/files.h"
#include "train/recipe/recipe.h"

namespace kiai::train {

// Takes a share of each step of the run that issued the ticket, on the devices that `recipe` names.
// Returns once that run has been gone for some minutes.
void assist(const Path& ticket_file, const Recipe& recipe, LearnerFactory& learners);

}  // namespace kiai::train
