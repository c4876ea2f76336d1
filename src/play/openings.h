// The first moves that games start from, and how they are read from files.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "base/io/files.h"
#include "go/rules/position.h"

namespace kiai::play {

// Legal moves in turn from the empty board.
using Opening = std::vector<go::Move>;

constexpr int usual_opening(go::BoardSize size) { return (size.width + size.height) / 4; }
constexpr int longest_opening(go::BoardSize size) { return size.area() / 4; }

// In a game between nets that is given no opening, each draws this many moves from its policy.
constexpr int drawn_moves_each(go::BoardSize size) { return std::max(2, size.area() / 40); }

// Equal for boards with the same stones, as they are or turned or mirrored.
std::uint64_t key_under_symmetry(const go::Board& board);

enum class OtherSizes : std::uint8_t { kRefuse, kSkip };

// The first `moves` moves of each SGF file in `folder`, in an order that `seed` decides. If `moves`
// is 0, a file of up to longest_opening() moves is taken whole, and a longer one is cut to
// usual_opening(). Throws, naming the file, unless they are legal moves in turn on an empty board.
std::vector<Opening> read_openings(const Path& folder, go::BoardSize size, const go::Rules& rules,
                                   int moves, std::uint64_t seed,
                                   OtherSizes other_sizes = OtherSizes::kRefuse);

}  // namespace kiai::play
