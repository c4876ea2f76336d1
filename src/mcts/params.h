// The settings of a search, and the utility that it maximises.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "mcts/game_concept.h"
#include "mcts/score_seeking.h"

namespace kiai {
class Options;
}

namespace kiai::mcts {

enum class RootRule : std::uint8_t {
  kPuct,    // Best with many visits.
  kGumbel,  // Sequential halving: improves the policy even with a handful of simulations.
};

// The defaults are for self-play, which wants cheap simulations and plain averages.
struct SearchParams {
  RootRule root = RootRule::kPuct;
  float cpuct = 1.1F;
  float root_cpuct = 0;  // 0 for the same as `cpuct`.
  float cpuct_growth = 0;
  float cpuct_spread = 0;
  float fpu_reduction = 0.2F;
  float root_fpu_reduction = 0.2F;
  float root_temperature = 1;
  float score_weight = 0.4F;
  float static_score_weight = 0;
  float lcb_stdevs = 0;
  float value_weighting = 0;
  float subtree_bias = 0;
  bool uncertainty = false;
  bool transpositions = false;
  int gumbel_candidates = 16;
  float gumbel_value_scale = 1;
  float gumbel_temperature = 1;
  float root_noise = 0;
  float noise_concentration = 10.83F;  // AlphaGo Zero's 0.03 for each of 361 points.
  bool shaped_noise = false;
  float forced_playouts = 0;
  bool target_pruning = true;

  // Not options: the caller knows these.
  float score_scale = 9;      // A lead this far from the expected one earns about half the weight.
  bool blurs_score = false;   // An uncertain score counts for less.
  bool fpu_from_raw = false;  // Untried moves start from the net's value until most are tried.
  bool gumbel_noise = false;
  bool chooses_by_lcb = true;  // Otherwise the bounds are only reported.
  float wide_root_noise = 0;
  std::size_t max_bytes = 0;            // 0 for no limit.
  std::optional<ScoreSeeking> seeking;  // Only for PUCT.

  // For play and analysis.
  static SearchParams for_strength();

  // What divides the policy logits at the kind of root in use.
  float& policy_temperature() {
    return root == RootRule::kGumbel ? gumbel_temperature : root_temperature;
  }
  float policy_temperature() const {
    return root == RootRule::kGumbel ? gumbel_temperature : root_temperature;
  }
  // The same search with none of the exploring that is only good for training.
  SearchParams without_exploration() const;

  void declare(Options& options);
  // Only the options of a PUCT search that plays or analyses.
  void declare_puct(Options& options);
  // Throws for a setting that the chosen root would ignore.
  void check() const;
};

// What the search maximises: the value, plus bounded rewards for beating the expected score and for
// the score itself, which keep a signal alive in decided games.
struct Utility {
  float weight = 0;
  float scale = 1;
  float expected_score = 0;  // For the player to move.
  float static_weight = 0;
  float blur = 0;            // Of the score's variance, the multiple that widens the scale.
  bool is_opponent = false;  // Of the root's player.
  ScoreShifts shifts;

  static Utility of(const SearchParams& params, float expected_score) {
    return {params.score_weight, params.score_scale, expected_score, params.static_score_weight,
            params.blurs_score ? kNormalBlur : 0};
  }

  float operator()(const Evaluation& evaluation) const {
    const float widening = blur * evaluation.score_variance;
    float utility = evaluation.value + evaluation.bias +
                    weight * squash(evaluation.score - expected_score, scale, widening);
    if (static_weight > 0) {
      utility += static_weight * squash(evaluation.score, kStaticScale * scale, widening);
    }
    if (!shifts.is_zero()) [[unlikely]]
      utility += shifts.gain(evaluation);
    return utility;
  }

  // What this player chooses by at a node with this mean. The tree keeps only unshifted utilities.
  Utility choosing_at(const Evaluation& mean, const SearchParams& params) const {
    Utility shifted = *this;
    if (params.seeking) shifted.shifts = params.seeking->shifts_at(mean, is_opponent);
    return shifted;
  }

  // The same utility for the other player, without shifts.
  Utility operator-() const {
    return {weight, scale, -expected_score, static_weight, blur, !is_opponent};
  }

  float limit() const { return 1 + weight + static_weight; }

 private:
  static constexpr float kStaticScale = 8.0F / 3;
  // Makes `squash` close to the mean of the arc tangent over a normal distribution.
  static constexpr float kNormalBlur = 2.6F;

  // Has the slope and the limits of (2 / pi) atan(x / scale), at a tenth of the cost.
  static float squash(float x, float scale, float widening) {
    return x / std::sqrt(x * x + 2.4674F * scale * scale + widening);
  }
};

}  // namespace kiai::mcts
