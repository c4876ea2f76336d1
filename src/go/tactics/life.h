// Pass-alive areas (Benson, 1976): what a player keeps even by passing for ever.
#pragma once

#include "go/rules/position.h"

namespace kiai::go {

// The chains that cannot be captured, and the regions inside them in which the opponent cannot
// make two eyes. Enemy stones in such a region are the owner's.
Ownership pass_alive_area(const Board& board, bool suicide);

inline Ownership pass_alive_area(const Position& position) {
  return pass_alive_area(position.board(), position.rules().suicide);
}

// Tromp-Taylor area once the stones inside the opponent's pass-alive area are gone.
Ownership basic_area(const Board& board, bool as_if_suicide);

// True if `pass_alive` covers the board, so that no move can change the result.
bool is_settled(const Board& board, const Ownership& pass_alive);

// After two passes, plain area scoring. In a game that is cut short, pass-alive areas count for
// their owner first.
Ownership final_ownership(const Position& position);

// Points where `position`'s player gains nothing by playing: all pass-alive territory, except the
// player's own while it holds enemy stones, which area scoring counts until they are captured.
PointSet pointless_moves(const Position& position, const Ownership& pass_alive);

}  // namespace kiai::go
