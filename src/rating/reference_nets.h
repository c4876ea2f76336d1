// The built-in nets as fixed opponents, which show how strong a training run is.
#pragma once

#include <string_view>
#include <vector>

#include "data/run/run_index.h"
#include "go/rules/rules.h"

namespace kiai::rating {

// The names and hashes of those that have learnt to play on such a board, under those rules and
// at about that komi.
std::vector<data::ReferenceEntry> reference_nets_for(go::BoardSize size, const go::Rules& rules);

// Empty if no built-in net has that hash.
std::string_view reference_net_file(std::string_view sha256);

}  // namespace kiai::rating
