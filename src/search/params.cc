#include "search/params.h"

#include "base/options.h"

namespace kiai {

SearchParams SearchParams::for_strength() {
  return {.cpuct = 1,
          .cpuct_growth = 0.45F,
          .cpuct_spread = 0.85F,
          .root_fpu_reduction = 0.1F,
          .score_weight = 0.3F,
          .static_score_weight = 0.1F,
          .lcb_stdevs = 5,
          .value_weighting = 0.25F,
          .subtree_bias = 0.45F,
          .uncertainty = true,
          .transpositions = true,
          .blurs_score = true,
          .fpu_from_raw = true};
}

void SearchParams::declare(Options& options) {
  options.add_choice("root", root, {"puct", "gumbel"}, "How the root shares out simulations");
  declare_puct(options);
  options.add("gumbel-candidates", gumbel_candidates, {1, 362}, "Moves that a Gumbel root tries");
  options.add("gumbel-value-scale", gumbel_value_scale, {0, 100},
              "Weight of values against policy logits at a Gumbel root");
  options.add("gumbel-temperature", gumbel_temperature, {0.1F, 10},
              "Divides the policy logits at a Gumbel root");
}

void SearchParams::declare_puct(Options& options) {
  options.add("cpuct", cpuct, {0.01F, 100}, "PUCT's weight on exploring");
  options.add("cpuct-growth", cpuct_growth, {0, 100},
              "Adds this times ln(1 + visits / 500) to cpuct");
  options.add("cpuct-spread", cpuct_spread, {0, 1},
              "How closely cpuct follows the spread of a position's results");
  options.add("fpu-reduction", fpu_reduction, {0, 10},
              "How much worse than its parent an untried move is assumed to be");
  options.add("root-fpu-reduction", root_fpu_reduction, {0, 10}, "The same at the root");
  options.add("root-temperature", root_temperature, {0.01F, 100},
              "Divides the policy logits at a PUCT root");
  options.add("score-weight", score_weight, {0, 10},
              "The most that beating the expected score adds to a value between -1 and 1");
  options.add("static-score-weight", static_score_weight, {0, 10},
              "The most that the score itself adds");
  options.add("lcb-stdevs", lcb_stdevs, {0, 100},
              "A PUCT root chooses by the mean less this many standard errors; 0 for by visits");
  options.add("value-weighting", value_weighting, {0, 1},
              "How much less a position's poor moves count in its value");
  options.add("subtree-bias", subtree_bias, {0, 1},
              "Share of the net's error in like positions that is taken off its values");
  options.add_flag("uncertainty", uncertainty, "Weigh each evaluation by how sure the net is");
  options.add_flag("transpositions", transpositions,
                   "Search a position once, however it is reached");
}

}  // namespace kiai
