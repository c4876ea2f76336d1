#include "mcts/root/gumbel.h"

#include <algorithm>
#include <bit>
#include <functional>

#include "base/numeric.h"

namespace kiai::mcts {
namespace {

// sigma(q) for a utility of 1. The paper's q spans [0, 1] and a utility [-1, 1], hence the half.
float sigma_slope(float value_scale, std::uint32_t most_visits) {
  return value_scale * static_cast<float>(50 + most_visits) / 2;
}

}  // namespace

void SequentialHalving::start(Tree& tree, std::span<const RootMove> moves, int simulations,
                              const SearchParams& params, Random& random) {
  candidates_.clear();
  most_visits_ = 0;
  for (const RootMove& move : moves) {
    const float noise = params.gumbel_noise ? random.gumbel() : 0;
    candidates_.push_back({move.action, kNone, move.logit / params.gumbel_temperature + noise, 0});
    most_visits_ = std::max<std::uint32_t>(most_visits_, move.visits);
  }
  const int count = std::min(
      {std::max(simulations, 1), params.gumbel_candidates, static_cast<int>(moves.size())});
  std::ranges::partial_sort(candidates_, candidates_.begin() + count, std::greater(),
                            &Candidate::perturbed_logit);
  candidates_.resize(count);
  for (Candidate& candidate : candidates_) {
    candidate.link = tree.link_for(Tree::kRoot, candidate.action);
  }

  value_scale_ = params.gumbel_value_scale;
  // With nothing to choose between, one simulation is enough to value the position.
  simulations_ = remaining_ = count > 1 ? simulations : std::min(simulations, 1);
  phases_ = std::max(1, static_cast<int>(std::bit_width(static_cast<unsigned>(count - 1))));
  passes_left_ = passes_in_phase();
  cursor_ = 0;
}

int SequentialHalving::passes_in_phase() const {
  return std::max(1, simulations_ / (phases_ * static_cast<int>(candidates_.size())));
}

float SequentialHalving::rank(const Tree& tree, Utility utility, const Candidate& candidate) const {
  const Link& link = tree.link(candidate.link);
  const Evaluation mean =
      link.visits > 0 ? -tree.node(link.child).tally.mean : tree.detail(Tree::kRoot).own.mean;
  return candidate.perturbed_logit + sigma_slope(value_scale_, most_visits_) * utility(mean);
}

LinkId SequentialHalving::next(const Tree& tree, Utility utility, bool results_pending) {
  if (remaining_ == 0) return kNone;
  if (cursor_ == std::ssize(candidates_)) {
    if (results_pending) return kNone;
    cursor_ = 0;
    if (--passes_left_ == 0) {
      for (Candidate& candidate : candidates_) candidate.rank = rank(tree, utility, candidate);
      std::ranges::sort(candidates_, std::greater(), &Candidate::rank);
      candidates_.resize(std::max<std::size_t>(2, candidates_.size() / 2));
      passes_left_ = passes_in_phase();
    }
  }
  --remaining_;
  const LinkId link = candidates_[cursor_++].link;
  most_visits_ = std::max(most_visits_, tree.link(link).visits + 1);
  return link;
}

Action SequentialHalving::choice(const Tree& tree, Utility utility) const {
  // Those that the last pass reached have had the most simulations.
  const std::span<const Candidate> leaders(candidates_.data(), std::max(cursor_, 1));
  const auto rank_of = [&](const Candidate& candidate) { return rank(tree, utility, candidate); };
  return std::ranges::max_element(leaders, {}, rank_of)->action;
}

Evaluation improve_policy(std::span<const RootMove> moves, Evaluation raw,
                          const SearchParams& params, Utility utility, std::vector<float>& policy) {
  int visits = 0;
  int most_visits = 0;
  float visited_prior = 0;
  float visited_utility = 0;
  float visited_value = 0;
  float visited_score = 0;
  for (const RootMove& move : moves) {
    if (move.visits == 0) continue;
    const float prior = std::exp(std::max(move.logit / params.gumbel_temperature, -60.0F));
    visits += move.visits;
    most_visits = std::max(most_visits, move.visits);
    visited_prior += prior;
    visited_utility += prior * utility(move.mean);
    visited_value += prior * move.mean.value;
    visited_score += prior * move.mean.score;
  }
  const auto blend = [&](float own, float visited_sum) {
    const auto weight = static_cast<float>(visits);
    return visits == 0 ? own : (own + weight * visited_sum / visited_prior) / (1 + weight);
  };
  const float unvisited_utility = blend(utility(raw), visited_utility);
  const Evaluation unvisited{blend(raw.value, visited_value), blend(raw.score, visited_score)};

  const float slope = sigma_slope(params.gumbel_value_scale, most_visits);
  policy.clear();
  for (const RootMove& move : moves) {
    policy.push_back(move.logit / params.gumbel_temperature +
                     slope * (move.visits > 0 ? utility(move.mean) : unvisited_utility));
  }
  softmax(policy);

  Evaluation expected;
  for (std::size_t i = 0; i < moves.size(); ++i) {
    const Evaluation& mean = moves[i].visits > 0 ? moves[i].mean : unvisited;
    expected.value += policy[i] * mean.value;
    expected.score += policy[i] * mean.score;
  }
  return expected;
}

}  // namespace kiai::mcts
