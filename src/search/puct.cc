#include "search/puct.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace kiai {
namespace {

// Multiplies a move's prior over its weight. It grows slowly with the search, and where results
// differ widely.
float exploration_rate(const Tally& tally, float weight, const SearchParams& params) {
  constexpr float kGrowthBase = 500;
  constexpr float kUsualSpread = 0.4F;
  constexpr float kUsualSpreadWeight = 2;

  float cpuct = params.cpuct;
  if (params.cpuct_growth > 0) cpuct += params.cpuct_growth * std::log1p(weight / kGrowthBase);
  if (params.cpuct_spread > 0) {
    const float variance =
        (kUsualSpreadWeight * kUsualSpread * kUsualSpread + tally.weight * tally.utility_variance) /
        (kUsualSpreadWeight + std::max(tally.weight - 1, 0.0F));
    cpuct *= 1 + params.cpuct_spread * (std::sqrt(variance) / kUsualSpread - 1);
  }
  return cpuct * std::sqrt(std::max(weight, 1.0F));
}

// "First-play urgency": what a move is taken to be worth before its first visit.
float untried_utility(const Tree& tree, NodeId id, float tried_prior, const SearchParams& params,
                      const Utility& utility) {
  float base = utility(tree.node(id).tally.mean);
  if (params.fpu_from_raw) {
    base = std::lerp(utility(tree.detail(id).own.mean), base, tried_prior * tried_prior);
  }
  const float reduction = id == Tree::kRoot ? params.root_fpu_reduction : params.fpu_reduction;
  return base - reduction * std::sqrt(tried_prior);
}

}  // namespace

LinkId select_by_puct(Tree& tree, NodeId id, const SearchParams& params, const Utility& utility,
                      Random& random) {
  tree.prepare(id);
  const Node& node = tree.node(id);
  const float usual_weight = node.tally.weight / static_cast<float>(node.visits);
  const auto weight_of = [&](const Link& link) {
    return (link.visits > 0 ? tree.weight_of(link) : 0) +
           usual_weight * static_cast<float>(link.in_flight);
  };
  float total_weight = 0;
  float tried_prior = 0;
  tree.for_each_link(id, [&](LinkId, const Link& link) {
    total_weight += weight_of(link);
    tried_prior += link.prior;
  });

  const float untried = untried_utility(tree, id, tried_prior, params, utility);
  const float exploration = exploration_rate(node.tally, total_weight, params);
  const float noise = id == Tree::kRoot ? params.wide_root_noise : 0;
  const auto score_of = [&](float mean, float prior, float weight) {
    if (noise > 0) {
      prior = std::pow(prior, 1 / (1 + 4 * noise));
      mean += noise * std::max(random.normal(), 0.0F);
    }
    return mean + exploration * prior / (1 + weight);
  };

  LinkId best = kNone;
  float best_score = -std::numeric_limits<float>::infinity();
  if (node.edge_count > 0) {
    best_score = score_of(untried, std::exp(tree.untried(id)[0].logit()) * node.prior_scale, 0);
  }
  tree.for_each_link(id, [&](LinkId at, const Link& link) {
    const float mean = link.visits > 0 ? utility(-tree.node(link.child).tally.mean) : untried;
    const float score = score_of(mean, link.prior, weight_of(link));
    if (score >= best_score) {
      best = at;
      best_score = score;
    }
  });
  return best != kNone ? best : tree.try_next_move(id);
}

}  // namespace kiai
