// From a finished search to a move, or to resigning.
#pragma once

#include <optional>
#include <vector>

#include "base/random.h"
#include "engine/play_settings.h"
#include "engine/player/turn.h"

namespace kiai::engine {

// The chance of each move, by point and then the pass. All of it is the best move's, unless the
// settings give this turn a temperature or the report has a human policy.
std::vector<float> move_odds(const Turn& turn, const PlaySettings& settings);

// Draws from those odds.
go::Move choose_move(const Turn& turn, const PlaySettings& settings, Random& random);

// Whether this turn counts towards resigning. `net_komi` is the komi that a net with a fixed one
// believes in.
bool is_hopeless(const Turn& turn, const PlaySettings& settings, std::optional<float> net_komi);

}  // namespace kiai::engine
