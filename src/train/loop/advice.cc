#include "train/loop/advice.h"

#include <fmt/format.h>

#include <cmath>

#include "base/options/config_file.h"

namespace kiai::train {

std::string warning_about_resuming(const RunState& run, const Recipe& recipe) {
  if (run.steps == 0) return "";
  const Settings earlier = parse_config(run.recipe);
  const Recipe before = Recipe::from(
      {{"simulations", earlier.at("simulations")}, {"learning-rate", earlier.at("learning-rate")}});
  // An extension's rate is highest at its middle.
  const double peak = std::max(run.seconds / run.goal_seconds, (1 + recipe.extended_at) / 2);
  const float rate =
      recipe.optimizer.learning_rate * recipe.learning_rate_scale(peak, recipe.warmup_steps);
  if (recipe.simulations == before.simulations || 2 * rate >= before.optimizer.learning_rate) {
    return "";
  }
  return fmt::format(
      "Warning: the simulations change from {} to {} while the learning rate is down to {:.2g}, so "
      "the net may never adapt. Add more minutes, or raise learning-rate.",
      before.simulations, recipe.simulations, rate);
}

std::string warning_about_stalling(std::span<const data::NetEntry> nets) {
  constexpr std::size_t kMatches = 4;
  constexpr double kMostError = 120;  // Matches of a few games show nothing.
  std::vector<const data::NetEntry*> rated;
  for (const data::NetEntry& net : nets) {
    if (net.rating) rated.push_back(&net);
  }
  if (rated.size() <= kMatches) return "";
  // Nets that are seconds apart differ by less than their matches' noise.
  const auto found = std::find_if(
      rated.rbegin() + kMatches, rated.rend(),
      [&](const data::NetEntry* net) { return 4 * net->steps <= 3 * rated.back()->steps; });
  // Young nets pass too soon, and lose even to the untrained one.
  if (found == rated.rend() || (*found)->steps == 0) return "";
  const data::NetEntry& earlier = **found;
  const data::Rating now = *rated.back()->rating;
  if (now.elo > earlier.rating->elo || now.error > std::hypot(earlier.rating->error, kMostError)) {
    return "";
  }
  return fmt::format(
      "Warning: the run has stalled; its rating has not risen since step {}. Try a lower "
      "learning-rate, more simulations or a stronger teacher, or a larger net, as with --grow.",
      earlier.steps);
}

}  // namespace kiai::train
