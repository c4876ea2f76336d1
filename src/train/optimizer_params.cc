#include "train/optimizer_params.h"

#include "base/error.h"
#include "base/options.h"

namespace kiai {

void OptimizerParams::declare(Options& options) {
  options.add("learning-rate", learning_rate, {0, 1},
              "Muon's peak rate, and three times AdamW's; 0 suits the hardware");
  options.add("weight-decay", weight_decay, {0, 10}, "Muon's, and ten times AdamW's");
  options.add("average-decay", average_decay, {0, 0.99999F},
              "Decay a step of the moving average that is published; 0 suits the hardware");
}

void OptimizerParams::check() const {
  if (learning_rate * weight_decay > 0.5F) {
    throw UsageError(
        "learning-rate times weight-decay must be at most 0.5, or the weights explode");
  }
}

}  // namespace kiai
