// Ownership without a net, for the nets that do not predict it.
#pragma once

#include <vector>

#include "base/random.h"
#include "go/position.h"

namespace kiai {

// By point, from -1 for White's to 1 for Black's: the mean result of random games that keep their
// eyes, answer ataris and leave a seki alone. Good once the borders are closed. A few are played
// however short `seconds` is.
std::vector<float> playout_ownership(const Position& position, int playouts, double seconds,
                                     Random& random);

}  // namespace kiai
