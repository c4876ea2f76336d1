// Ownership without a net. Random play knows no strategy, but it always captures a group that has
// only one eye, which a net can overlook.
#pragma once

#include <limits>
#include <vector>

#include "go/rules/board.h"

namespace kiai::endgame {

// By point, from -1 for White's to 1 for Black's: the mean result of random games that keep their
// eyes, answer ataris and leave a seki alone. The board seeds them.
// Empty if the `seconds` run out.
std::vector<float> ownership_by_random_play(
    const go::Board& board, int playouts, double seconds = std::numeric_limits<double>::infinity());

}  // namespace kiai::endgame
