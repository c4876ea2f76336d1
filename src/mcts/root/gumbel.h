// The Gumbel root of Danihelka et al. (2022): sample a few moves without replacement, share the
// simulations among them by sequential halving, and derive an improved policy from their values.
#pragma once

#include <span>
#include <vector>

#include "base/random.h"
#include "mcts/tree.h"

namespace kiai::mcts {

class SequentialHalving {
 public:
  // `moves` are the root's.
  void start(Tree& tree, std::span<const RootMove> moves, int simulations,
             const SearchParams& params, Random& random);

  // The link for the next simulation. kNone if the budget is spent, or if a pass over the
  // candidates has ended and `results_pending`; so no candidate ever has two simulations in flight.
  LinkId next(const Tree& tree, Utility utility, bool results_pending);

  bool is_spent() const { return remaining_ == 0; }

  // The best of the most visited.
  Action choice(const Tree& tree, Utility utility) const;

 private:
  struct Candidate {
    Action action;
    LinkId link;
    float perturbed_logit;
    float rank;
  };

  float rank(const Tree& tree, Utility utility, const Candidate& candidate) const;
  int passes_in_phase() const;

  std::vector<Candidate> candidates_;  // Those still in the running, best first.
  float value_scale_ = 0;
  std::uint32_t most_visits_ = 0;
  int simulations_ = 0;
  int remaining_ = 0;
  int phases_ = 0;
  int passes_left_ = 0;
  int cursor_ = 0;
};

// Fills `policy` with softmax(logit + sigma(q)) over `moves`, where an unvisited move's q is a
// blend of `raw`, the root's own evaluation, and the visited moves. Returns the value and the
// score expected under that policy, which unlike the visit mean are not dragged down by rejected
// moves.
Evaluation improve_policy(std::span<const RootMove> moves, Evaluation raw,
                          const SearchParams& params, Utility utility, std::vector<float>& policy);

}  // namespace kiai::mcts
