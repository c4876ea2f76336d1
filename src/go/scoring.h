// Area scoring.
#pragma once

#include "go/position.h"

namespace kiai {

// Every stone counts as alive, and an empty region belongs to the only colour that it touches
// (Tromp-Taylor).
Ownership area_ownership(const Board& board);

// Black's points minus White's, komi included.
float black_lead(const Ownership& ownership, const Rules& rules);

inline float black_lead(const Position& position) {
  return black_lead(area_ownership(position.board()), position.rules());
}

// +1 for a win, -1 for a loss and 0 for a draw.
constexpr float outcome_of(float lead) { return lead > 0 ? 1.0F : lead < 0 ? -1.0F : 0.0F; }

}  // namespace kiai
