// Dirichlet noise on a PUCT root's priors, so that self-play tries moves that the net has ruled
// out (Silver et al., 2017). The shaped form is from KataGo's docs/KataGoMethods.md.
#pragma once

#include <span>
#include <vector>

#include "base/random.h"
#include "mcts/tree.h"

namespace kiai::mcts {

// Shares `total` out over the moves with these priors: evenly or, if `is_shaped`, half evenly and
// half by how far a move's log prior, capped at that of 1%, lies above the mean. Shaping favours
// the unlikely moves that are not absurd.
void share_out_concentration(std::span<const float> priors, float total, bool is_shaped,
                             std::span<float> concentrations);

// Replaces positive concentrations by a draw from their Dirichlet distribution.
void draw_dirichlet(std::span<float> values, Random& random);

// It is a class only to keep its buffers.
class RootNoise {
 public:
  // P <- (1 - root_noise) P + root_noise Dir. The root then needs preparing again.
  void add_to(Tree& tree, const SearchParams& params, Random& random);

 private:
  std::vector<RootMove> moves_;
  std::vector<Action> actions_;
  std::vector<float> priors_;
  std::vector<float> noise_;
  std::vector<Edge> edges_;
};

}  // namespace kiai::mcts
