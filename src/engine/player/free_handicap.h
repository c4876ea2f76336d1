#pragma once

#include <vector>

#include "go/types.h"

namespace kiai::engine {

// The fixed points as far as they go, then always the point with the most room around it.
// `count` is from 2 to one less than the board's area.
std::vector<go::Point> free_handicap_points(go::BoardSize size, int count);

}  // namespace kiai::engine
