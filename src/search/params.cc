#include "search/params.h"

#include "base/options.h"

namespace kiai {

void SearchParams::declare(Options& options) {
  options.add_choice("root", root, {"puct", "gumbel"}, "How the root shares out simulations");
  options.add("cpuct", cpuct, {0.01F, 100}, "PUCT's weight on exploring");
  options.add("fpu-reduction", fpu_reduction, {0, 10},
              "How much worse than its parent an untried move is assumed to be");
  options.add("root-fpu-reduction", root_fpu_reduction, {0, 10}, "The same at the root");
  options.add("root-temperature", root_temperature, {0.01F, 100},
              "Divides the policy logits at a PUCT root");
  options.add("score-weight", score_weight, {0, 10},
              "The most that the score adds to a value between -1 and 1");
  options.add("gumbel-candidates", gumbel_candidates, {1, 362}, "Moves that a Gumbel root tries");
  options.add("gumbel-value-scale", gumbel_value_scale, {0, 100},
              "Weight of values against policy logits at a Gumbel root");
  options.add("gumbel-temperature", gumbel_temperature, {0.1F, 10},
              "Divides the policy logits at a Gumbel root");
}

}  // namespace kiai
