// Searches that another machine can repeat from a game's record, up to rounding. Each starts from
// an empty tree, uses one net, and takes its seed from the game's seed and the move's number.
#pragma once

#include "backend/model.h"
#include "play/game_runner.h"

namespace kiai::play {

// The leaves in flight at once. A PUCT search depends on this number; a Gumbel search does not.
inline constexpr int kRepeatableLeaves = 8;

inline std::uint64_t turn_seed(std::uint64_t game_seed, const go::Position& position) {
  return derive_seed(game_seed, position.move_count());
}

// Nothing if the game should have ended at `position`.
std::optional<mcts::SearchResult> repeat_search(const backend::Model& model,
                                                const go::Position& position, EndRule end_rule,
                                                const mcts::SearchParams& params, int visits,
                                                std::uint64_t game_seed);

}  // namespace kiai::play
