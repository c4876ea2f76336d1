// Positions for checks and benchmarks.
#pragma once

#include <cstdint>
#include <vector>

#include "backend/backend.h"
#include "go/position.h"

namespace kiai {

// `count` positions from all stages of games that `net` plays against itself by its raw policy.
// It is one of kiai's own nets.
std::vector<Position> sample_positions(Backend& backend, const NetHandle& net, BoardSize size,
                                       int count, std::uint64_t seed);

}  // namespace kiai
