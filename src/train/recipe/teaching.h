// How a teacher changes a run's defaults, and which settings it rules out.
#pragma once

#include "base/options/options.h"
#include "net/inputs/codec.h"
#include "train/recipe/recipe.h"

namespace kiai::train {

// These two give the defaults under such a teacher. Those of the games follow from a `recipe` that
// has those of the net.
Settings taught_net_defaults(const net::NetTraits& teacher, const Recipe& recipe);
Settings taught_game_defaults(const net::NetTraits& teacher, const Recipe& recipe);

// Throws UsageError if the run would play games that the teacher cannot label.
void check_teacher(const net::NetTraits& teacher, const Recipe& recipe);

}  // namespace kiai::train
