// Which settings a run with `repeatable` can have. train/players/repeatable_players.h says how it
// repeats.
#pragma once

#include "train/recipe/request.h"

namespace kiai::train {

// Throws UsageError for a setting under which the weights would depend on the clock, the threads or
// a resume. `request` is what the user gives this time, without what the run remembers.
void require_repeatable(const Recipe& recipe, const RecipeRequest& request, bool is_hosted);

}  // namespace kiai::train
