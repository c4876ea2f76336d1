#include "train/recipe/optimizer_params.h"

#include "base/error.h"
#include "base/options/options.h"

namespace kiai::train {

void TargetParams::declare(Options& options) {
  const auto add_weight = [&](const char* name, float& field, const std::string& target) {
    options.add(name, field, {0, 100}, "Weight in the loss of " + target + "; 0 drops it");
  };
  add_weight("next-policy-loss", next_policy_weight, "the opponent's next policy");
  add_weight("soft-policy-loss", soft_policy_weight, "the policy's fourth root");
  add_weight("short-value-loss", short_value_weight, "each of three short-term values");
  add_weight("ownership-loss", ownership_weight, "the final ownership");
  add_weight("score-loss", score_weight, "the final score");
  options.add("search-value-share", search_value_share, {0, 1},
              "Share of search values in the value's target; the rest is the result");
}

void OptimizerParams::declare(Options& options) {
  options.add_choice("optimizer", method, {"muon", "sgd"},
                     "Muon for the tower and AdamW for the rest, or SGD with momentum for all");
  options.add_or_auto("learning-rate", learning_rate, 1,
                      "The peak rate of Muon or SGD; AdamW takes a third of it");
  options.add("weight-decay", weight_decay, {0, 10},
              "Muon's weight decay; AdamW takes a tenth of it, and SGD a thousandth");
  options.add("accumulation", accumulation, {1, 1024},
              "Parts of a batch that are normalised apart, and whose gradients add up");
  options.add_choice("averaging", averaging, {"ema", "swa", "swag"},
                     "Publish a moving average, a mean of snapshots, or a sample around that mean");
  options.add_or_auto("average-decay", average_decay, 0.99999F,
                      "The decay, each step, of the moving average that is published");
  options.add("snapshot-steps", snapshot_steps, {1, 1'000'000},
              "Steps between the snapshots of SWA and SWAG");
  options.add("snapshots", snapshots, {2, 100}, "Snapshots that SWA and SWAG remember");
  options.add("swag-scale", swag_scale, {0, 10}, "Scales the covariance of SWAG's samples");
  targets.declare(options);
}

void OptimizerParams::check() const {
  if (method == Method::kMuon && learning_rate * weight_decay > 0.5F) {
    throw UsageError(
        "learning-rate times weight-decay must be at most 0.5, or the weights explode");
  }
}

}  // namespace kiai::train
