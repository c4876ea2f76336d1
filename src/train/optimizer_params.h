// How gradients change the weights, and how the published net follows them.
#pragma once

namespace kiai {

class Options;

// A zero rate or decay of the average suits the hardware.
struct OptimizerParams {
  float learning_rate = 0;
  float weight_decay = 0.1F;
  float average_decay = 0;

  void declare(Options& options);
  // Throws UsageError if they contradict each other.
  void check() const;
};

}  // namespace kiai
