// What the net is trained towards, how gradients change its weights, and how the published net
// follows them.
#pragma once

#include <cstdint>

#include "data/replay/targets.h"

namespace kiai {
class Options;
}

namespace kiai::train {

// A zero rate or decay of the average suits the hardware.
struct OptimizerParams {
  enum class Method : std::uint8_t { kMuon, kSgd };
  enum class Averaging : std::uint8_t { kEma, kSwa, kSwag };

  Method method = Method::kMuon;
  float learning_rate = 0;
  float weight_decay = 0.1F;
  int accumulation = 1;

  Averaging averaging = Averaging::kEma;
  float average_decay = 0;
  int snapshot_steps = 50;
  int snapshots = 16;
  float swag_scale = 0.5F;

  data::TargetParams targets;

  void declare(Options& options);
  // Throws UsageError if they contradict each other.
  void check() const;
};

}  // namespace kiai::train
