// Positions for checks and benchmarks.
#pragma once

#include <cstdint>
#include <vector>

#include "backend/backend.h"
#include "go/position.h"
#include "net/native_codec.h"

namespace kiai {

// `count` positions from all stages of games that `net` plays against itself by its raw policy.
std::vector<Position> sample_positions(Backend& backend, const NetHandle& net, BoardSize size,
                                       int count, std::uint64_t seed,
                                       const Codec& codec = *native::codec());

}  // namespace kiai
