// Games that a run did not play itself.
#pragma once

#include "train/intake.h"

namespace kiai {

// Hands over the rows of the games on these boards, and says how many there were. Throws with the
// file's name if one is damaged, and if no game is of use.
void expand_outside_games(const ReplayParams& params, std::span<const BoardSize> sizes,
                          Expander expander, const IntakeSink& sink);

}  // namespace kiai
