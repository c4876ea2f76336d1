// Positions for checks and benchmarks.
#pragma once

#include <cstdint>
#include <vector>

#include "backend/backend.h"
#include "base/files.h"
#include "go/position.h"
#include "net/native_codec.h"

namespace kiai {

// `count` positions from all stages of games that `net` plays against itself by its raw policy.
std::vector<Position> sample_positions(Backend& backend, const NetHandle& net, BoardSize size,
                                       int count, std::uint64_t seed,
                                       const Codec& codec = *native::codec());

// `count` positions from the SGF files in a folder. Other files, and games on other boards, are
// passed over. Throws if there are too few.
std::vector<Position> recorded_positions(const Path& folder, BoardSize size, int count,
                                         std::uint64_t seed);

}  // namespace kiai
