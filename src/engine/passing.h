// Ends games as people do. A search plays to win by its own idea of the rules, which may mean
// filling its own territory, playing on after the opponent's pass, or leaving dead stones to a
// referee who counts them alive.
#pragma once

#include "engine/turn.h"

namespace kiai {

// The move to play instead of `wanted`, which is nearly always `wanted` itself. Judging which
// stones are dead may take up to `seconds`.
Move mind_passing(const Turn& turn, Move wanted, double seconds);

// For a disputed count: passes only once no dead stone of the opponent is left to take.
Move mind_cleanup(const Turn& turn, Move wanted, double seconds);

}  // namespace kiai
