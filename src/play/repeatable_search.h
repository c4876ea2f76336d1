// Searches that another machine can repeat from a game's record, up to rounding. Each starts from
// an empty tree, uses one net, and takes its seed from the game's and the move's number.
#pragma once

#include "backend/model.h"
#include "search/go_search.h"

namespace kiai {

// In flight at once. A Gumbel root gives the same result with any number.
inline constexpr int kRepeatableLeaves = 8;

inline std::uint64_t turn_seed(std::uint64_t game_seed, const Position& position) {
  return derive_seed(game_seed, position.move_count());
}

SearchResult repeat_search(const Model& model, const Position& position, const SearchParams& params,
                           int visits, std::uint64_t game_seed, const Ownership& pass_alive);

}  // namespace kiai
