#include "train/recipe/optimizer_params.h"

#include "base/error.h"
#include "base/options/options.h"

namespace kiai::train {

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
