// Benson's algorithm (1976), for one player. life.h has what is built on it.
#pragma once

#include "go/rules/board.h"

namespace kiai::go {

// The player's chains that cannot be captured, and the regions inside them in which the opponent
// cannot make two eyes. The two players' sets never share a point.
PointSet pass_alive_points(const Board& board, Color player, bool suicide);

}  // namespace kiai::go
