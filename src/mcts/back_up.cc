#include "mcts/back_up.h"

#include <algorithm>
#include <cmath>

namespace kiai::mcts {
namespace {

// Weighted sums, from which a Tally is made.
class Mixture {
 public:
  // Adds `part` as if it weighed `weight`.
  void add(const Tally& part, float part_utility, float weight) {
    const Evaluation& mean = part.mean;
    const float share = weight / part.weight;
    weight_ += weight;
    weight_square_ += share * share * part.weight_square;
    value_ += weight * mean.value;
    score_ += weight * mean.score;
    score_square_ += weight * (mean.score_variance + mean.score * mean.score);
    lead_ += weight * mean.lead;
    no_result_ += weight * mean.no_result;
    bias_ += weight * mean.bias;
    utility_ += weight * part_utility;
    utility_square_ += weight * (part.utility_variance + part_utility * part_utility);
  }

  float weight() const { return weight_; }
  float mean_utility() const { return utility_ / weight_; }

  Tally tally() const {
    const float share = 1 / weight_;
    const auto variance = [&](float sum, float square_sum) {
      return std::max(0.0F, share * (square_sum - share * sum * sum));
    };
    return {{share * value_, share * score_, variance(score_, score_square_), share * lead_,
             share * no_result_, share * bias_},
            weight_,
            weight_square_,
            variance(utility_, utility_square_)};
  }

 private:
  float weight_ = 0;
  float weight_square_ = 0;
  float value_ = 0;
  float score_ = 0;
  float score_square_ = 0;
  float lead_ = 0;
  float no_result_ = 0;
  float bias_ = 0;
  float utility_ = 0;
  float utility_square_ = 0;
};

// The chance that a move is really above the average, by Student's t with two degrees of freedom.
// Neighbouring evaluations share their errors, so the error falls only as the fourth root.
float chance_above(float margin, float weight) {
  const float t = margin * std::sqrt(1.5F * std::sqrt(weight));
  return 0.5F + 0.5F * t / std::sqrt(2 + t * t) + 1e-4F;
}

// The usual exponent is 1/4, and two square roots are several times as fast as std::pow.
float power_of(float base, float exponent) {
  return exponent == 0.25F ? std::sqrt(std::sqrt(base)) : std::pow(base, exponent);
}

// Mixes the node's children, from its own player's view. Those below the average count for less.
Mixture mix_children(const Tree& tree, NodeId id, float average, float value_weighting) {
  Mixture mixture;
  tree.for_each_link(id, [&](LinkId, const Link& link) {
    if (link.visits == 0) return;
    const Node& child = tree.node(link.child);
    float weight = tree.weight_of(link);
    if (value_weighting > 0) {
      weight *= power_of(chance_above(-child.utility - average, weight), value_weighting);
    }
    Tally tally = child.tally;
    tally.mean = -tally.mean;
    mixture.add(tally, -child.utility, weight);
  });
  return mixture;
}

// Records how wrong the net was here, and returns its mean error in similar positions. See "Subtree
// Value Bias Correction" in KataGo's docs/KataGoMethods.md.
float learn_bias(Tree& tree, Detail& detail, float error, float children_weight) {
  const float weight = children_weight > 0 ? std::pow(children_weight, 0.85F) : 0;
  Bias& shared = tree.bias(detail.bias_key);
  shared.error += double{weight * error} - detail.bias_error;
  shared.weight += double{weight} - detail.bias_weight;
  detail.bias_error = weight * error;
  detail.bias_weight = weight;
  return shared.weight > 1e-3 ? static_cast<float>(shared.error / shared.weight) : 0;
}

Tally fresh_tally(Tree& tree, NodeId id, const SearchParams& params, const Utility& utility) {
  Detail& detail = tree.detail(id);
  Tally own = detail.own;
  if (tree.node(id).state == Node::State::kTerminal) {
    const auto visits = static_cast<float>(tree.node(id).visits);
    return {own.mean, visits * own.weight, visits * own.weight_square};
  }

  float children_weight = 0;
  float utility_sum = 0;
  tree.for_each_link(id, [&](LinkId, const Link& link) {
    if (link.visits == 0) return;
    children_weight += tree.weight_of(link);
    utility_sum -= tree.weight_of(link) * tree.node(link.child).utility;
  });
  const bool has_children = children_weight > 0;
  Mixture children =
      has_children ? mix_children(tree, id, utility_sum / children_weight, params.value_weighting)
                   : Mixture();

  if (detail.bias_key != 0) {
    const float error = has_children ? children.mean_utility() - utility(own.mean) : 0;
    own.mean.bias += params.subtree_bias * learn_bias(tree, detail, error, children_weight);
  }
  if (!has_children) return own;
  // Value weighting shifts weight among the children, and leaves their total alone.
  const float shrinkage = children.weight() / children_weight;
  children.add(own, utility(own.mean), shrinkage * own.weight);
  Tally tally = children.tally();
  tally.weight = children_weight + own.weight;
  tally.weight_square /= shrinkage * shrinkage;
  return tally;
}

}  // namespace

float weight_of_leaf(const LeafEvaluation& leaf, const SearchParams& params,
                     const Utility& utility) {
  constexpr float kUsualError = 0.25F;
  constexpr float kMostWeight = 8;
  if (!params.uncertainty || leaf.value_error < 0) return 1;
  Evaluation better = leaf.evaluation;
  better.score += 1;
  const float utility_of_a_point = utility(better) - utility(leaf.evaluation);
  const float error = leaf.value_error + utility_of_a_point * leaf.score_error;
  return kUsualError / (std::clamp(error, 0.0F, 10.0F) + kUsualError / kMostWeight);
}

void update_tally(Tree& tree, NodeId id, const SearchParams& params, const Utility& utility) {
  Node& node = tree.node(id);
  node.tally = fresh_tally(tree, id, params, utility);
  node.utility = utility(node.tally.mean);
  node.is_stale = false;
}

}  // namespace kiai::mcts
