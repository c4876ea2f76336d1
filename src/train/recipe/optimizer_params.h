// What the net is trained towards, how gradients change its weights, and how the published net
// follows them.
#pragma once

#include <cstdint>

namespace kiai {
class Options;
}

namespace kiai::train {

// Weights in the loss, beside 1 for the policy and the value. Leela Zero's family has none of
// these.
struct TargetParams {
  float next_policy_weight = 0.15F;
  float soft_policy_weight = 1;
  float short_value_weight = 0.5F;
  float ownership_weight = 1.5F;
  float score_weight = 0.0015F;
  float search_value_share = 0.5F;

  void declare(Options& options);
};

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

  TargetParams targets;

  void declare(Options& options);
  // Throws UsageError if they contradict each other.
  void check() const;
};

}  // namespace kiai::train
