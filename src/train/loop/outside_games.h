// Games that a run did not play itself.
#pragma once

#include "train/loop/intake.h"

namespace kiai::train {

// Hands over the rows of the games on these boards, and says how many there were. Throws with the
// file's name if one is damaged, and if no game is of use.
void expand_outside_games(const ReplayParams& params, std::span<const go::BoardSize> sizes,
                          Expander expander, const IntakeSink& sink);

}  // namespace kiai::train
