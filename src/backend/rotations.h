// The rotary position encoding of an Attention, worked out once for all points.
#pragma once

#include <vector>

#include "net/graph/graph.h"

namespace kiai::backend {

// The cosine and sine of every angle, as [y][x][key head][pair][2] on the largest board. Empty if
// the attention has no frequencies.
std::vector<float> rotation_table(const net::Attention& attention);

}  // namespace kiai::backend
