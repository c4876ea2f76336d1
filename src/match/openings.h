// Openings from files, and those that a net finds for a match as it goes.
#pragma once

#include <mutex>
#include <unordered_set>

#include "base/io/files.h"
#include "match/match.h"

namespace kiai::match {

constexpr int usual_opening(go::BoardSize size) { return (size.width + size.height) / 4; }
constexpr int longest_opening(go::BoardSize size) { return size.area() / 4; }

// Equal for boards with the same stones, as they are or turned or mirrored.
std::uint64_t key_under_symmetry(const go::Board& board);

enum class OtherSizes : std::uint8_t { kRefuse, kSkip };

// The first `moves` moves of each SGF file in `folder`, in an order that the seed decides. With 0,
// a file of up to longest_opening() moves is taken whole, and of others the usual_opening().
// Throws, naming the file, unless they are legal moves in turn on an empty board.
std::vector<Opening> read_openings(const Path& folder, const MatchConfig& config, int moves,
                                   OtherSizes other_sizes = OtherSizes::kRefuse);

// Openings drawn from a net's policy, and kept if the net finds them about even and no earlier one
// reaches the same stones, even turned or mirrored. Safe from any thread.
class SampledOpenings {
 public:
  // The win rate after an opening lies within `margin` of one half.
  SampledOpenings(backend::Model model, const MatchConfig& config, int moves, float margin);

  // The same for a seed, in whatever order they are asked for. Throws if no more can be found.
  Opening at(int index);

 private:
  Opening find_next();

  const backend::Model model_;
  const go::Position empty_;
  const std::uint64_t seed_;
  const int moves_;
  const float margin_;
  std::mutex mutex_;
  std::vector<Opening> found_;
  std::unordered_set<std::uint64_t> seen_;
};

}  // namespace kiai::match
