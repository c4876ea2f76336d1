// The one judge of dead stones, for GTP, the app, matches and the engine's own passes. It looks
// only at the stones, and always uses the built-in net on the CPU with fixed seeds, so every caller
// gets the same answer at every launch. Any thread may call it. docs/counting.md describes the
// method.
#pragma once

#include <limits>

#include "endgame/judgement.h"

namespace kiai::endgame {

// Only a player on the clock should limit `seconds`: doubts that it has no time to play out are
// left to the net's first opinion.
Judgement judge(const go::Board& board, double seconds = std::numeric_limits<double>::infinity());

// That first opinion alone, which is cheap enough for every move.
Judgement judge_at_a_glance(const go::Board& board);

}  // namespace kiai::endgame
