// From a finished search to a move, or to resigning.
#pragma once

#include <span>

#include "base/random.h"
#include "engine/play_settings.h"
#include "engine/turn.h"

namespace kiai {

// The best move, unless the settings give this turn a temperature.
Move choose_move(const Turn& turn, const PlaySettings& settings, Random& random);

// Draws a move other than a pass from a human-style net's `policy`, which is by point. People pass
// too erratically to imitate, so that is left to the search. A pass if there is no other move.
Move choose_human_move(const Turn& turn, std::span<const float> policy,
                       const PlaySettings& settings, Random& random);

// Whether this turn counts towards resigning. `net_komi` is the komi that a net with a fixed one
// believes in.
bool is_hopeless(const Turn& turn, const PlaySettings& settings, std::optional<float> net_komi);

}  // namespace kiai
