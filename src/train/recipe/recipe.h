// Every setting of a training run.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "backend/factory.h"
#include "base/options/options.h"
#include "rating/gate.h"
#include "selfplay/game.h"
#include "train/learner/custom_model.h"
#include "train/learner/learner.h"
#include "train/loop/game_rows.h"
#include "train/recipe/net_options.h"

namespace kiai::train {

struct Hardware {
  bool plays_on_gpu = false;
  bool learns_on_gpu = false;
  int cores = 1;
  bool has_nccl = false;  // Trainers on several cards can exchange their gradients directly.
};

enum class Preset : std::uint8_t { kDefault, kLeelaZero, kPureZero };
enum class RateSchedule : std::uint8_t { kLinear, kConstant, kCosine, kSteps };

// These describe one machine, and do not bear on what a run learns.
inline constexpr std::array kSettingsOfAMachine{"backend", "kernels",  "int8",           "gpus",
                                                "threads", "trainers", "trainer-address"};

// The value of a setting that is left to `Recipe::complete_for`.
inline constexpr int kAutomatic = 0;

// How far a run is through the time since it was last extended. Both are shares of its whole time.
inline double share_of_stretch(double progress, double extended_at) {
  return (progress - extended_at) / (1 - extended_at);
}

// A run gets its recipe from a RecipeRequest, by way of its Plan.
struct Recipe {
  static constexpr const char* kNoTeacher = "none";

  // The share of the run after which the usual learning rate falls.
  static constexpr double kFallStart = 0.6;

  // As good as no limit.
  static constexpr double kMostMinutes = 1e7;

  double minutes = 5;
  std::optional<std::int64_t> steps;  // A limit.
  std::int64_t seed = kAutomatic;     // A new run then draws one.
  bool is_repeatable = false;
  Preset preset = Preset::kDefault;
  std::string first_net;  // Empty for random weights.
  std::string teacher = kNoTeacher;
  bool is_planned = true;
  bool may_grow = false;

  backend::BackendConfig backend;
  bool plays_in_int8 = true;
  int threads = kAutomatic;
  int trainers = kAutomatic;
  std::string trainer_address;  // Empty if no other machine may join.
  selfplay::SelfPlayParams selfplay;
  go::BoardSize largest_board;  // Not an option: the largest that any game of the run may have.
  int simulations = kAutomatic;
  int early_simulations = kAutomatic;

  // Not an option. With one, `shape` tells only the codec, and the model has its own optimiser.
  std::optional<CustomTraits> custom;
  net::NetShape shape{0, 0};
  BlockShorthands block_shorthands;
  OptimizerParams optimizer;
  int batch = kAutomatic;
  float reuse = kAutomatic;
  std::optional<int> fresh_per_batch;  // Without one, it follows from `reuse`.
  int warmup_steps = kAutomatic;
  RateSchedule schedule = RateSchedule::kLinear;
  float final_rate_share = 0.05F;
  double extended_at = 0;  // Not an option: as in PlanState.
  int round_rows = kAutomatic;
  ReplayParams replay;
  rating::GateParams gate;

  double publish_seconds = 2;
  int rating_games = kAutomatic;
  int rating_visits = kAutomatic;
  std::optional<std::int64_t> disk_mb;  // A limit.

  // From the settings that a checkpoint or a net stores.
  static Recipe from(const Settings& stored);
  void declare(Options& options);
  std::string to_toml() const;
  std::string to_public_toml() const;

  // "a net of 6x64", or "the model Tower".
  std::string describe_model() const;
  bool has_teacher() const { return teacher != kNoTeacher; }
  // The plan is made for kiai's own way of learning from its own games.
  bool follows_plan() const {
    return is_planned && !has_teacher() && replay.outside.empty() && preset != Preset::kLeelaZero;
  }

  // Gives each automatic setting its value. Throws UsageError if settings contradict each other.
  void complete_for(const Hardware& hardware);

  // `progress` runs from 0 to 1 over the run.
  int simulations_at(double progress) const;
  // A replay memory that has only the share `fill` of its rows gives only that share of its draws.
  int fresh_per_batch_at(double progress, double fill = 1) const;
  float learning_rate_scale(double progress, std::int64_t steps_since_cold_start) const;

  // The most rows in a round, which may run over by one game.
  std::int64_t largest_round() const;
  std::shared_ptr<const net::Codec> codec() const;
  data::RowLayout row_layout() const;
  Expander expander() const;
  // One for each trainer of this machine, the run's own first.
  std::vector<int> trainer_cards(bool learns_on_gpu) const;
  LearnerConfig learner_config(const Hardware& hardware) const;
};

}  // namespace kiai::train
