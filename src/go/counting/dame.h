// What filling the neutral points (dame) of a finished game would cost.
#pragma once

#include "go/rules/board.h"

namespace kiai::go {

// The points of its own territory that `player` must fill to keep its stones while the dame are
// filled (teire). `board` still has its dead stones, and `owners` is the area without them.
PointSet forced_connections(const Board& board, const Ownership& owners, Color player);

}  // namespace kiai::go
