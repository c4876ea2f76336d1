// Every setting of a training run.
#pragma once

#include <cstdint>
#include <string>

#include "backend/factory.h"
#include "base/options/options.h"
#include "rating/gate.h"
#include "selfplay/game.h"
#include "train/learner/learner.h"
#include "train/loop/intake.h"
#include "train/recipe/presets.h"

namespace kiai::train {

struct Hardware {
  bool plays_on_gpu = false;
  bool learns_on_gpu = false;
  int cores = 1;
};

enum class RateSchedule : std::uint8_t { kLinear, kConstant, kCosine, kSteps };

// A zero stands for "whatever suits the hardware" until `complete_for` has run.
struct Recipe {
  double minutes = 5;
  std::int64_t steps = 0;  // Zero stays: no limit.
  std::int64_t seed = 0;
  Preset preset = Preset::kDefault;
  std::string first_net;  // Empty for random weights.
  bool may_grow = false;

  backend::BackendConfig backend;
  int threads = 0;
  selfplay::SelfPlayParams selfplay;
  go::BoardSize largest_board;  // Not an option: of all whose games the run may hold.
  int simulations = 0;
  int early_simulations = 0;

  net::NetShape shape{0, 0};
  OptimizerParams optimizer;
  int batch = 0;
  float reuse = 0;
  int fresh_per_batch = 0;  // Zero stays: follow `reuse`.
  int warmup_steps = 0;
  RateSchedule schedule = RateSchedule::kLinear;
  float final_rate_share = 0.05F;
  int round_rows = 0;
  ReplayParams replay;
  rating::GateParams gate;

  double publish_seconds = 2;
  int rating_games = 0;
  int rating_visits = 0;
  std::int64_t disk_mb = 0;  // Zero stays: no limit.

  static Recipe from(const Settings& settings);
  void declare(Options& options);
  std::string to_toml() const;
  std::string to_public_toml() const;

  // Fills in the zeros. Throws UsageError if settings contradict each other.
  void complete_for(const Hardware& hardware);

  // `progress` runs from 0 to 1 over the run.
  int simulations_at(double progress) const;
  int fresh_per_batch_at(double progress) const;
  float learning_rate_scale(double progress, std::int64_t steps_since_cold_start) const;

  // What a round holds at most: it may run over by one game.
  std::int64_t largest_round() const;
  std::shared_ptr<const net::Codec> codec() const;
  Expander expander() const;
  LearnerConfig learner_config(const Hardware& hardware) const;
};

}  // namespace kiai::train
