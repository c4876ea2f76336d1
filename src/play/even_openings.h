// Short openings that are drawn from a net's policy, and kept if the net judges them about even. No
// two reach the same stones, even turned or mirrored.
#pragma once

#include <mutex>
#include <string>
#include <unordered_set>
#include <vector>

#include "backend/model.h"
#include "base/random.h"
#include "play/openings.h"

namespace kiai {
class Options;
}

namespace kiai::play {

struct EvenOpeningParams {
  int count = 256;
  int most_moves = 8;
  float margin = 0.05F;  // Of the win rate, from one half.
  float temperature = 1;

  // Each name starts with `prefix`.
  void declare(Options& options, const std::string& prefix);
};

struct JudgedOpening {
  Opening moves;
  bool is_even = false;
  float imbalance = 0;  // How far the win rate is from one half.
};

// Finds a whole book of openings, a batch at a time. Belongs to one thread at a time.
class OpeningFinder {
 public:
  // Later nets must have the back end, inputs and outputs of `model`.
  OpeningFinder(const backend::Model& model, go::BoardSize size, const go::Rules& rules,
                const EvenOpeningParams& params);

  // From 1 to `count` openings, the most even first. Uneven ones are there only if too few are
  // even.
  std::vector<JudgedOpening> find(const backend::NetHandle& net, Random& random);

 private:
  struct Candidate {
    go::Position position;
    int length = 0;
    JudgedOpening opening;
    int ticket = 0;
    bool is_judged = false;
  };

  std::vector<Candidate> draw_candidates(const backend::NetHandle& net, Random& random);
  void extend(Candidate& candidate, Random& random) const;

  go::Position empty_;
  EvenOpeningParams params_;
  std::shared_ptr<const net::Codec> codec_;
  std::unique_ptr<backend::Batch> batch_;
};

// Finds openings one at a time, as a match needs them, so that each depends only on the seed and
// not on how many games there are. Safe from any thread.
class SampledOpenings {
 public:
  // The win rate after an opening lies within `margin` of one half.
  SampledOpenings(backend::Model model, go::BoardSize size, const go::Rules& rules, int moves,
                  float margin, std::uint64_t seed);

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

}  // namespace kiai::play
