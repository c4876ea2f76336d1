// Ends games as people do. A search plays to win by its own idea of the rules, which may mean
// filling its own territory, playing on after the opponent's pass, or leaving dead stones to a
// referee who counts them alive.
#pragma once

#include <functional>

#include "engine/stone_status.h"
#include "engine/turn.h"

namespace kiai {

// What would become of the board if the engine passed. Called at most once, and only near the end.
using Judge = std::function<Judgement()>;

// The move to play instead of `wanted`, which is nearly always `wanted` itself.
Move mind_passing(const Turn& turn, Move wanted, const Judge& judge);

// For a disputed count: passes only once no dead stone of the opponent is left to take.
Move mind_cleanup(const Turn& turn, Move wanted, const Judge& judge);

// Whether every stone on the board at the end counts as alive.
inline bool must_capture_dead(const Rules& rules) {
  return rules.scoring == Scoring::kArea && !rules.friendly_pass;
}

}  // namespace kiai
