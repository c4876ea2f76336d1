#include "hosting/validator/evidence.h"

#include <algorithm>
#include <cmath>

namespace kiai::hosting {
namespace {

// Values run from -1 to 1. docs/benchmarks.md has how often honest searches pass these.
constexpr float kSearchValueTolerance = 0.1F;
constexpr float kPolicyTolerance = 0.25F;  // The share of the target that no repetition explains.

}  // namespace

void Evidence::add(const mcts::SearchResult& result, bool allows_move) {
  allows_move_ |= allows_move;
  has_raw_value_ |= std::fabs(turn_.raw_value / data::GameRecord::kValueScale - result.raw.value) <=
                    rounding_.raw_value_tolerance;
  least_value_ = std::min(least_value_, result.value);
  most_value_ = std::max(most_value_, result.value);
  for (std::size_t i = 0; i < result.moves.size(); ++i) {
    float& share = most_share_[result.moves[i].action];
    share = std::max(share, result.policy[i]);
  }
}

bool Evidence::supports_record() const {
  float total = 0;
  for (const auto& entry : policy_) total += entry.root_probability * entry.root_probability;
  float unexplained = 0;
  for (const auto& entry : policy_) {
    const float share = entry.root_probability * entry.root_probability / total;
    unexplained += std::max(share - most_share_[entry.move], 0.0F);
  }
  const float value = turn_.value / data::GameRecord::kValueScale;
  return allows_move_ && has_raw_value_ && unexplained <= kPolicyTolerance &&
         value >= least_value_ - kSearchValueTolerance &&
         value <= most_value_ + kSearchValueTolerance;
}

}  // namespace kiai::hosting
