// What a custom model means for a run's settings.
#pragma once

#include <string>
#include <vector>

#include "train/recipe/request.h"

namespace kiai::train {

// Those that apply only to kiai's own net and optimiser.
std::vector<std::string> settings_of_own_net();

// Throws UsageError if the request has one of those, or if no run can train that codec.
RecipeRequest with_custom_model(RecipeRequest request, const CustomTraits& model);

// Throws UsageError unless the model's codec can show the recipe's board and rules.
void check_custom_codec(const Recipe& recipe);

}  // namespace kiai::train
