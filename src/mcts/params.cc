#include "mcts/params.h"

#include <fmt/format.h>

#include "base/error.h"
#include "base/options/options.h"

namespace kiai::mcts {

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

SearchParams SearchParams::without_exploration() const {
  SearchParams plain = *this;
  plain.root_fpu_reduction = fpu_reduction;
  plain.root_temperature = plain.gumbel_temperature = 1;
  plain.root_noise = plain.forced_playouts = 0;
  plain.gumbel_noise = false;
  return plain;
}

void SearchParams::declare(Options& options) {
  options.add_choice("root", root, {"puct", "gumbel"}, "How the root shares out simulations");
  declare_puct(options);
  options.add("gumbel-candidates", gumbel_candidates, {1, 362}, "Moves that a Gumbel root tries");
  options.add("gumbel-value-scale", gumbel_value_scale, {0, 100},
              "Weight of values against policy logits at a Gumbel root");
  options.add("gumbel-temperature", gumbel_temperature, {0.1F, 10},
              "Divides the policy logits at a Gumbel root");
  options.add("root-noise", root_noise, {0, 1}, "Share of Dirichlet noise in a PUCT root's priors");
  options.add("noise-concentration", noise_concentration, {0.01F, 1000},
              "The sum of that noise's alphas; less puts it on fewer moves");
  options.add_flag("shaped-noise", shaped_noise,
                   "Put half of that noise on the moves that the net finds less absurd");
  options.add("forced-playouts", forced_playouts, {0, 100},
              "A PUCT root visits each move it tries sqrt(this * prior * visits) times at least");
  options.add_flag("target-pruning", target_pruning,
                   "Leave forced playouts out of the search's policy");
}

void SearchParams::check() const {
  const auto require_puct = [&](bool is_set, const char* name, const char* other_fix) {
    if (!is_set || root == RootRule::kPuct) return;
    throw UsageError(
        fmt::format("{} does nothing at a Gumbel root; add --root puct, or {}", name, other_fix));
  };
  require_puct(root_noise > 0, "root-noise", "leave it out");
  require_puct(forced_playouts > 0, "forced-playouts", "leave it out");
  require_puct(root_cpuct > 0, "root-cpuct", "leave it out");
  require_puct(root_temperature != 1, "root-temperature", "use gumbel-temperature");
  if (shaped_noise && root_noise == 0) {
    throw UsageError("shaped-noise has no noise to shape; add --root-noise 0.25");
  }
}

void SearchParams::declare_puct(Options& options) {
  options.add("cpuct", cpuct, {0.01F, 100}, "PUCT's weight on exploring");
  options.add_or_auto("root-cpuct", root_cpuct, 100,
                      "PUCT's weight on exploring at the root; auto is cpuct");
  options.add("cpuct-growth", cpuct_growth, {0, 100},
              "Adds this times ln(1 + visits / 500) to cpuct");
  options.add("cpuct-spread", cpuct_spread, {0, 1},
              "How closely cpuct follows the spread of a position's results");
  options.add("fpu-reduction", fpu_reduction, {0, 10},
              "How much worse than its parent an untried move is assumed to be");
  options.add("root-fpu-reduction", root_fpu_reduction, {0, 10}, "The fpu-reduction at the root");
  options.add("root-temperature", root_temperature, {0.01F, 100},
              "Divides the policy logits at a PUCT root");
  options.add("score-weight", score_weight, {0, 10},
              "The most that beating the expected score adds to a value between -1 and 1");
  options.add("static-score-weight", static_score_weight, {0, 10},
              "The most that the score itself adds");
  options.add_or_none(
      "lcb-stdevs", lcb_stdevs, 100,
      "A PUCT root chooses by the mean less this many standard errors; with none, by visits");
  options.add("value-weighting", value_weighting, {0, 1},
              "How much less a position's poor moves count in its value");
  options.add("subtree-bias", subtree_bias, {0, 1},
              "Share of the net's error in like positions that is taken off its values");
  options.add_flag("uncertainty", uncertainty, "Weigh each evaluation by how sure the net is");
  options.add_flag("transpositions", transpositions,
                   "Search a position once, however it is reached");
}

}  // namespace kiai::mcts
