// Searches that another machine can repeat from a game's record, up to rounding. Each starts from
// an empty tree, uses one net, and takes its seed from the game's and the move's number.
#pragma once

#include "backend/model.h"
#include "search/adapter.h"

namespace kiai::play {

// In flight at once. A Gumbel root gives the same result with any number.
inline constexpr int kRepeatableLeaves = 8;

inline std::uint64_t turn_seed(std::uint64_t game_seed, const go::Position& position) {
  return derive_seed(game_seed, position.move_count());
}

mcts::SearchResult repeat_search(const backend::Model& model, const go::Position& position,
                                 const mcts::SearchParams& params, int visits,
                                 std::uint64_t game_seed, const go::Ownership& pass_alive);

}  // namespace kiai::play
