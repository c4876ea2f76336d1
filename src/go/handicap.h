// Where GTP 2 puts fixed handicap stones.
#pragma once

#include <vector>

#include "go/types.h"

namespace kiai {

// 9 if both sides are odd and at least 9; 0 if a side is below 7; otherwise 4.
int max_fixed_handicap(BoardSize size);

// Throws unless `count` is from 2 to the board's maximum.
std::vector<Point> fixed_handicap_points(BoardSize size, int count);

}  // namespace kiai
