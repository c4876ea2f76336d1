// Positions for checks and benchmarks.
#pragma once

#include <cstdint>
#include <vector>

#include "backend/backend.h"
#include "base/io/files.h"
#include "go/rules/position.h"
#include "net/inputs/native_codec.h"

namespace kiai::backend {

// `count` positions from all stages of games that `net` plays against itself by its raw policy.
std::vector<go::Position> sample_positions(Backend& backend, const NetHandle& net,
                                           go::BoardSize size, int count, std::uint64_t seed,
                                           const net::Codec& codec = *net::native::codec());

// `count` positions from the SGF files in a folder. Other files, and games on other boards, are
// passed over. Throws if there are too few.
std::vector<go::Position> recorded_positions(const Path& folder, go::BoardSize size, int count,
                                             std::uint64_t seed);

}  // namespace kiai::backend
