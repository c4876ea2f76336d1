// Where the games of a match start.
#pragma once

#include <mutex>
#include <unordered_set>

#include "base/files.h"
#include "play/match.h"

namespace kiai {

// The first `moves` moves of each SGF file in `folder`, in an order that the seed decides. Throws,
// naming the file, unless they are legal moves in turn on an empty board of the right size.
std::vector<Opening> read_openings(const Path& folder, const MatchConfig& config, int moves);

// Openings drawn from a net's policy, and kept if the net finds them about even and no earlier one
// reaches the same stones, even turned or mirrored. Safe from any thread.
class SampledOpenings {
 public:
  // The win rate after an opening lies within `margin` of one half.
  SampledOpenings(Model model, const MatchConfig& config, int moves, float margin);

  // The same for a seed, in whatever order they are asked for. Throws if no more can be found.
  Opening at(int index);

 private:
  Opening find_next();

  const Model model_;
  const Position empty_;
  const std::uint64_t seed_;
  const int moves_;
  const float margin_;
  std::mutex mutex_;
  std::vector<Opening> found_;
  std::unordered_set<std::uint64_t> seen_;
};

}  // namespace kiai
