// Reads SGF's points. Both functions throw if a point is not on the board.
#pragma once

#include <string_view>
#include <vector>

#include "go/types.h"

namespace kiai::go {

// "pd".
Point read_sgf_point(std::string_view value, BoardSize size);
// One point, or a rectangle as two opposite corners with a colon between them.
std::vector<Point> read_sgf_points(std::string_view value, BoardSize size);

}  // namespace kiai::go
