// The whole of `kiai train --join`.
#pragma once

#include "base/io/files.h"
#include "train/recipe/recipe.h"

namespace kiai::train {

// One for each trainer that this machine lends a run. They are chosen as a run's own are.
std::vector<int> assistant_cards(Recipe recipe, const LearnerFactory& learners);

// Takes a share of each step of the run that issued the ticket, on the devices that `recipe` names.
// Returns once that run has been gone for some minutes.
void assist(const Path& ticket_file, const Recipe& recipe, LearnerFactory& learners);

}  // namespace kiai::train
