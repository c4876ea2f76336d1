// Every setting of a training run.
#pragma once

#include <cstdint>
#include <string>

#include "backend/factory.h"
#include "base/options.h"
#include "play/selfplay_game.h"
#include "train/learner.h"

namespace kiai {

struct Hardware {
  bool plays_on_gpu = false;
  bool learns_on_gpu = false;
  int cores = 1;
};

// A zero stands for "whatever suits the hardware" until `complete_for` has run.
struct Recipe {
  double minutes = 5;
  std::int64_t steps = 0;  // Zero stays: no limit.
  std::int64_t seed = 0;

  BackendConfig backend;
  int threads = 0;
  SelfPlayParams selfplay;
  int simulations = 0;
  int early_simulations = 0;

  NetShape shape{0, 0};
  OptimizerParams optimizer;
  int batch = 0;
  float reuse = 0;
  int fresh_per_batch = 0;  // Zero stays: follow `reuse`.
  int warmup_steps = 0;
  int round_rows = 0;
  int window_start = 0;
  std::int64_t window_rows = 0;

  double publish_seconds = 2;
  int rating_games = 0;
  int rating_visits = 0;
  std::int64_t disk_mb = 4000;

  static Recipe from(const Settings& settings);
  void declare(Options& options);
  std::string to_toml() const;

  // Fills in the zeros. Throws UsageError if settings contradict each other.
  void complete_for(const Hardware& hardware);

  // `progress` runs from 0 to 1 over the run.
  int simulations_at(double progress) const;
  int fresh_per_batch_at(double progress) const;
  float learning_rate_scale(double progress, std::int64_t steps_since_cold_start) const;

  LearnerConfig learner_config(const Hardware& hardware) const;
};

}  // namespace kiai
