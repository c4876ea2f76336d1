// Random choices that several methods of self-play make.
#pragma once

#include "base/random.h"

namespace kiai::selfplay {

// A method that is off draws no random number, so adding one does not change a seed's games.
inline bool happens(float share, Random& random) { return share > 0 && random.chance(share); }

}  // namespace kiai::selfplay
