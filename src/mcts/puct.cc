#include "mcts/puct.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace kiai::mcts {
namespace {

// The factor of prior / (1 + weight) in a move's score. It grows slowly with the search, and where
// results differ widely ("Dynamic Variance-Scaled cPUCT" in KataGo's docs/KataGoMethods.md).
float exploration_rate(NodeId id, const Tally& tally, float weight, const SearchParams& params) {
  constexpr float kGrowthBase = 500;
  constexpr float kUsualSpread = 0.4F;
  constexpr float kUsualSpreadWeight = 2;

  float cpuct = params.root_cpuct > 0 && id == Tree::kRoot ? params.root_cpuct : params.cpuct;
  if (params.cpuct_growth > 0) cpuct += params.cpuct_growth * std::log(1 + weight / kGrowthBase);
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
  const Node& node = tree.node(id);
  float base = utility.shifts.is_zero() ? node.utility : utility(node.tally.mean);
  if (params.fpu_from_raw) {
    base = std::lerp(utility(tree.detail(id).own.mean), base, tried_prior * tried_prior);
  }
  const float reduction = id == Tree::kRoot ? params.root_fpu_reduction : params.fpu_reduction;
  return base - reduction * std::sqrt(tried_prior);
}

float puct_score(float mean, float bonus, float weight) { return mean + bonus / (1 + weight); }

// What the scores of a prepared node's moves are made of.
class PuctTerms {
 public:
  PuctTerms(const Tree& tree, NodeId id, const SearchParams& params, const Utility& utility)
      : tree_(tree),
        id_(id),
        utility_(utility.choosing_at(tree.node(id).tally.mean, params)),
        usual_weight_(tree.node(id).tally.weight / static_cast<float>(tree.node(id).visits)) {
    float total_weight = 0;
    float tried_prior = 0;
    tree.for_each_link(id, [&](LinkId, const Link& link) {
      total_weight += weight_of(link);
      tried_prior += link.prior;
    });
    untried_ = untried_utility(tree, id, tried_prior, params, utility_);
    exploration_ = exploration_rate(id, tree.node(id).tally, total_weight, params);
  }

  float usual_weight() const { return usual_weight_; }
  float exploration() const { return exploration_; }

  // Calls `visit(link, mean, prior, weight)`, first with kNone for the best untried move, if any.
  template <class Visit>
  void for_each_move(Visit visit) const {
    if (const Node& node = tree_.node(id_); node.edge_count > 0) {
      visit(kNone, untried_, tree_.untried(id_)[0].share() * node.prior_scale, 0.0F);
    }
    tree_.for_each_link(id_, [&](LinkId at, const Link& link) {
      visit(at, link.visits > 0 ? mean_of(tree_.node(link.child)) : untried_, link.prior,
            weight_of(link));
    });
  }

 private:
  float mean_of(const Node& child) const {
    return utility_.shifts.is_zero() ? -child.utility : utility_(-child.tally.mean);
  }

  float weight_of(const Link& link) const {
    return (link.visits > 0 ? tree_.weight_of(link) : 0) +
           usual_weight_ * static_cast<float>(link.in_flight);
  }

  const Tree& tree_;
  NodeId id_;
  Utility utility_;
  float usual_weight_;
  float untried_ = 0;
  float exploration_ = 0;
};

float noise_at(NodeId id, const SearchParams& params) {
  return id == Tree::kRoot ? params.wide_root_noise : 0;
}

}  // namespace

LinkId select_by_puct(Tree& tree, NodeId id, const SearchParams& params, const Utility& utility,
                      Random& random) {
  tree.prepare(id);
  const PuctTerms terms(tree, id, params, utility);
  const float noise = noise_at(id, params);
  LinkId best = kNone;
  float best_score = -std::numeric_limits<float>::infinity();
  terms.for_each_move([&](LinkId link, float mean, float prior, float weight) {
    if (noise > 0) {
      prior = std::pow(prior, 1 / (1 + 4 * noise));
      mean += noise * std::max(random.normal(), 0.0F);
    }
    if (const float score = puct_score(mean, terms.exploration() * prior, weight);
        score >= best_score) {
      best = link;
      best_score = score;
    }
  });
  return best != kNone ? best : tree.try_next_move(id);
}

float root_exploration(const Tree& tree, const SearchParams& params, const Utility& utility) {
  const PuctTerms terms(tree, Tree::kRoot, params, utility);
  return terms.exploration() / terms.usual_weight();
}

LinkId BatchSelector::select(Tree& tree, NodeId id, const SearchParams& params,
                             const Utility& utility, Random& random) {
  // With fewer visits, one batch changes the rate of exploration too much to keep the scores. Such
  // a node also has few moves, so scoring them again is cheap.
  constexpr std::uint32_t kLeastVisits = 128;
  if (tree.node(id).visits < kLeastVisits || noise_at(id, params) > 0) {
    return select_by_puct(tree, id, params, utility, random);
  }
  constexpr std::size_t kCachedNodes = 512;
  nodes_.resize(kCachedNodes);
  ScoredNode& scored = nodes_[id % kCachedNodes];
  if (scored.node != id) scored = score_moves(tree, id, params, utility);

  std::uint32_t choice = scored.begin;
  float best_score = moves_[choice].score;
  for (std::uint32_t i = scored.begin + 1; i < scored.end; ++i) {
    choice = moves_[i].score > best_score ? i : choice;
    best_score = std::max(best_score, moves_[i].score);
  }
  ScoredMove& best = moves_[choice];
  if (best.link == kNone) {
    scored = {};
    return tree.try_next_move(id);
  }
  best.weight += scored.usual_weight;
  best.score = puct_score(best.mean, best.bonus, best.weight);
  return best.link;
}

void BatchSelector::forget() {
  if (!moves_.empty()) nodes_.clear();
  moves_.clear();
}

BatchSelector::ScoredNode BatchSelector::score_moves(Tree& tree, NodeId id,
                                                     const SearchParams& params,
                                                     const Utility& utility) {
  tree.prepare(id);
  const PuctTerms terms(tree, id, params, utility);
  const auto begin = static_cast<std::uint32_t>(moves_.size());
  terms.for_each_move([&](LinkId link, float mean, float prior, float weight) {
    const float bonus = terms.exploration() * prior;
    moves_.push_back({puct_score(mean, bonus, weight), mean, bonus, weight, link});
  });
  return {id, terms.usual_weight(), begin, static_cast<std::uint32_t>(moves_.size())};
}

}  // namespace kiai::mcts
