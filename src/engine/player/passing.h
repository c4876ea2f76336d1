// Ends games as people do. A search plays to win by its own idea of the rules, which may mean
// filling its own territory, playing on after the opponent's pass, or leaving dead stones to a
// referee who counts them alive.
#pragma once

#include "engine/player/turn.h"

namespace kiai::engine {

// The move to play instead of `wanted`, which is nearly always `wanted` itself. Judging which
// stones are dead may take up to `seconds`.
go::Move adjust_for_passing(const Turn& turn, go::Move wanted, double seconds);

// For a disputed count: passes only once no dead stone of the opponent is left to take.
go::Move adjust_for_cleanup(const Turn& turn, go::Move wanted, double seconds);

}  // namespace kiai::engine
