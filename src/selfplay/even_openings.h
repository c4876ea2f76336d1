// Finds many short openings that a net judges even, a batch at a time.
#pragma once

#include <string>
#include <vector>

#include "backend/model.h"
#include "match/match.h"

namespace kiai {
class Options;
}

namespace kiai::selfplay {

struct EvenOpeningParams {
  int count = 256;
  int most_moves = 8;
  float margin = 0.05F;  // Of the win rate, from one half.
  float temperature = 1;

  // Each name starts with `prefix`.
  void declare(Options& options, const std::string& prefix);
};

struct JudgedOpening {
  match::Opening moves;
  bool is_even = false;
  float imbalance = 0;  // How far the win rate is from one half.
};

// Belongs to one thread at a time.
class OpeningFinder {
 public:
  // Later nets must have the back end, inputs and outputs of `model`.
  OpeningFinder(const backend::Model& model, go::BoardSize size, const go::Rules& rules,
                const EvenOpeningParams& params);

  // From 1 to `count` openings drawn from the net's policy, no two with the same stones even if
  // turned or mirrored. The most even come first. Uneven ones are there only if too few are even.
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

}  // namespace kiai::selfplay
