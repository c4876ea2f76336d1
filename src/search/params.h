#pragma once

#include <cmath>
#include <cstdint>

#include "search/game_concept.h"

namespace kiai {

class Options;

enum class RootRule : std::uint8_t {
  kPuct,    // Best with many visits.
  kGumbel,  // Sequential halving: improves the policy even with a handful of simulations.
};

struct SearchParams {
  RootRule root = RootRule::kPuct;
  float cpuct = 1.1F;
  float fpu_reduction = 0.2F;
  float score_weight = 0.4F;
  float root_fpu_reduction = 0.2F;
  float root_temperature = 1;
  int gumbel_candidates = 16;
  float gumbel_value_scale = 1;
  float gumbel_temperature = 1;

  // Not options: the caller knows these.
  float score_scale = 9;  // A lead this far from the expected one earns about half the weight.
  bool gumbel_noise = false;
  float wide_root_noise = 0;

  // For play and analysis. The defaults are for self-play, which wants cheap simulations.
  static SearchParams for_strength() { return {}; }

  void declare(Options& options);
};

// What the search maximises: the value, plus a bounded reward for beating the expected score, which
// keeps a signal alive in decided games.
struct Utility {
  float weight = 0;
  float scale = 1;
  float expected_score = 0;  // For the player to move.

  float operator()(Evaluation evaluation) const {
    // Has the slope and the limits of (2 / pi) atan(x), at a tenth of the cost.
    const float x = (evaluation.score - expected_score) / scale;
    return evaluation.value + weight * x / std::sqrt(x * x + 2.4674F);
  }

  // The same utility for the other player.
  Utility operator-() const { return {weight, scale, -expected_score}; }
};

}  // namespace kiai
