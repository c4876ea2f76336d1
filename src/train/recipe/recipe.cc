#include "train/recipe/recipe.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/error.h"
#include "base/text/utf8.h"
#include "net/model/named_nets.h"
#include "train/loop/batch_sampler.h"
#include "train/recipe/custom.h"
#include "train/recipe/net_options.h"
#include "train/recipe/request.h"

namespace kiai::train {
namespace {

// Simulations that the user gives rise in three steps, and the learning rate falls during the last.
constexpr double kEarlyEnd = 0.2;
constexpr double kMiddleEnd = Recipe::kFallStart;
constexpr double kLastStep = 0.85;
// The share of an extension in which the learning rate rises again.
constexpr double kRiseShare = 0.1;

double scheduled_share(RateSchedule schedule, double progress, double last) {
  switch (schedule) {
    case RateSchedule::kLinear:
      return std::lerp(1.0, last, std::max(progress - kMiddleEnd, 0.0) / (1 - kMiddleEnd));
    case RateSchedule::kCosine:
      return std::lerp(last, 1.0, (1 + std::cos(std::numbers::pi * progress)) / 2);
    case RateSchedule::kSteps:
      return progress < kMiddleEnd ? 1 : progress < kLastStep ? std::sqrt(last) : last;
    case RateSchedule::kConstant:
      break;
  }
  return 1;
}

// The defaults for one kind of machine, sized so that a run of a few minutes learns.
struct HardwareDefaults {
  int blocks;
  int channels;
  int batch;
  float learning_rate;
  float average_decay;
  float reuse;
  int warmup_steps;
  int round_rows;
  int window_start;
  std::int64_t window_bytes;
};

constexpr HardwareDefaults kFewCores{3, 32, 128, 4e-3F, 0.97F, 3, 30, 500, 10'000, 50'000'000};
constexpr HardwareDefaults kManyCores{4, 32, 256, 3e-3F, 0.98F, 4, 100, 2'000, 20'000, 250'000'000};
constexpr HardwareDefaults kGpu{6, 64, 4096, 3e-3F, 0.99F, 3, 300, 40'000, 250'000, 2'000'000'000};
constexpr HardwareDefaults kGpuLargeBoard{6, 96,   1024,   1.5e-3F, 0.995F,
                                          4, 1000, 20'000, 250'000, 2'000'000'000};

// A plan starts small and brisk, as its tiers see to the rest. A step has about 350,000 points.
HardwareDefaults planned_gpu_defaults(int area) {
  HardwareDefaults defaults = kGpu;
  defaults.warmup_steps = 100;
  defaults.round_rows = 20'000;
  if (area > 10 * 10) defaults.batch = 2048;
  if (area > 15 * 15) {
    defaults.batch = 1024;
    defaults.learning_rate = 2e-3F;
  }
  return defaults;
}

HardwareDefaults defaults_for(const Hardware& hardware, const Recipe& recipe) {
  if (!hardware.learns_on_gpu || !hardware.plays_on_gpu) {
    return hardware.cores < 8 ? kFewCores : kManyCores;
  }
  if (recipe.follows_plan())
    return planned_gpu_defaults(recipe.selfplay.largest_played_size().area());
  return recipe.largest_board.area() <= 13 * 13 ? kGpu : kGpuLargeBoard;
}

template <class T, class U>
void default_to(T& field, U value) {
  if (field == kAutomatic) field = static_cast<T>(value);
}

void declare_run(Options& options, Recipe& recipe) {
  options.begin_group("The run");
  go::declare_board_size(options, recipe.selfplay.size);
  options.add("minutes", recipe.minutes, {0.001, Recipe::kMostMinutes}, "How long to train");
  options.add_or_none("steps", recipe.steps, std::int64_t{1} << 40,
                      "Also stop once the run has made this many training steps");
  options.add_or_auto("seed", recipe.seed, INT64_MAX,
                      "Seed of the first weights and the games; auto draws one. Runs with one seed "
                      "still differ, unless they are repeatable");
  options.add_flag("repeatable", recipe.is_repeatable,
                   "With seed and steps, give the same weights whatever the threads, the load or "
                   "the kills; on the CPU only");
  options.add_choice("preset", recipe.preset, {"default", "leela-zero", "pure-zero"},
                     "Other defaults: Leela Zero's recipe, or one with no knowledge of Go");
  options.add_flag("plan", recipe.is_planned,
                   "Start on small boards, and change the net, the search and the learning rate as "
                   "games add up");
  options.add_optional_text("from", recipe.first_net, "a file or builtin",
                            "Start from this net of kiai or Leela Zero");
  options.holds_paths({.words = net::built_in_net_names()});
  options.add_text(
      "teacher", recipe.teacher, "a file, builtin or none",
      "Learn from this net of any kind, which labels the positions of the run's games");
  std::vector<std::string> teacher_words = net::built_in_net_names();
  teacher_words.emplace_back(Recipe::kNoTeacher);
  options.holds_paths({.words = teacher_words});
  options.add("publish-seconds", recipe.publish_seconds, {0, 86'400},
              "The least time between checkpoints, each of which gives self-play a new net");
  options.add_or_none("disk-mb", recipe.disk_mb, 1'000'000'000,
                      "Delete the oldest games and unrated nets beyond this many megabytes");
}

void declare_learning(Options& options, Recipe& recipe) {
  options.begin_group("Learning");
  options.add_or_auto("batch", recipe.batch, 65'536, "Rows (positions) in a training step");
  options.add_or_auto(
      "reuse", recipe.reuse, 1000,
      "How often each row is trained on, on average; half as often in the first 20% of the run");
  options.add_or_auto("fresh-per-batch", recipe.fresh_per_batch, 65'536,
                      "New rows in each batch; auto is the batch size divided by reuse");
  options.add_or_auto("round-rows", recipe.round_rows, 1'000'000,
                      "New rows that self-play stores together, and the trainer takes in at once");
  recipe.optimizer.declare(options);
  options.add_or_auto("warmup-steps", recipe.warmup_steps, 1'000'000,
                      "Steps in which the learning rate rises to its peak");
  options.add_choice("schedule", recipe.schedule, {"linear", "constant", "cosine", "steps"},
                     "How the learning rate falls: from 60% of the run, not at all, throughout, "
                     "or at 60% and 85%");
  options.add("final-rate-share", recipe.final_rate_share, {0, 1},
              "The last learning rate, as a share of its peak");
  options.begin_group("Replay memory");
  recipe.replay.declare(options);
}

}  // namespace

Recipe Recipe::from(const Settings& stored) {
  return RecipeRequest(without_removed_settings(stored)).recipe();
}

void Recipe::declare(Options& options) {
  declare_run(options, *this);

  options.begin_group("Device");
  backend.declare(options);
  options.add_flag("int8", plays_in_int8,
                   "With CUDA, self-play runs in INT8 whenever that is close enough");
  options.add_or_auto("threads", threads, 1024, "Threads that play games");
  options.add_or_auto("trainers", trainers, 64,
                      "Processes on this machine that share each batch; auto is one for each card");
  options.add_optional_text("trainer-address", trainer_address, "IP:PORT",
                            "Let trainers of other machines join here, on a private network only");

  options.begin_group("The net");
  declare_net_shape(options, shape);
  block_shorthands.declare(options);
  options.add_flag("grow", may_grow,
                   "Let a run go on with more blocks or channels, or an extended net");

  options.begin_group("Self-play");
  options.add_or_auto("simulations", simulations, 10'000,
                      "Simulations of a full search in the last 40% of the run; auto rises as "
                      "games add up, and is none with a teacher");
  options.add_or_auto("early-simulations", early_simulations, 10'000,
                      "The same in the first 20% of the run; its middle takes the "
                      "geometric mean of the two");
  selfplay.declare(options);
  selfplay.declare_local(options);
  options.regroup<mcts::SearchParams>("Search");
  options.remove("uncertainty");  // It is for long searches, and self-play's are short.

  declare_learning(options, *this);

  options.begin_group("Rating");
  options.add_or_auto("rating-games", rating_games, 100'000,
                      "Games in a rating match; a rated net plays about four matches");
  options.add_or_auto("rating-visits", rating_visits, 10'000,
                      "Visits a move in a rating or gating match");
  gate.declare(options);
}

std::string Recipe::to_toml() const {
  Recipe copy = *this;
  Options options;
  copy.declare(options);
  return options.to_toml();
}

std::string Recipe::to_public_toml() const {
  Recipe copy = *this;
  copy.trainer_address.clear();
  copy.trainers = kAutomatic;                    // Another machine has other cards.
  if (is_repeatable) copy.threads = kAutomatic;  // So that its files repeat too.
  Options options;
  copy.declare(options);
  if (custom) {
    for (const std::string& name : settings_of_own_net()) options.remove(name);
  }
  return options.to_public_toml();
}

std::string Recipe::describe_model() const {
  if (custom) return "the model " + terminal_text(custom->name);
  return fmt::format("a net of {}x{}", shape.blocks, shape.channels);
}

void Recipe::complete_for(const Hardware& hardware) {
  selfplay.check();
  selfplay.counts_by_rules = shape.is_extended || has_teacher();
  selfplay.keeps_scores = optimizer.targets.score_horizon > 0 && codec()->traits().has_score;
  largest_board = selfplay.largest_size();
  // What a repeatable run learns must not depend on the cores.
  const HardwareDefaults defaults = defaults_for(is_repeatable ? Hardware() : hardware, *this);
  default_to(shape.blocks, defaults.blocks);
  default_to(shape.channels, defaults.channels);
  default_to(batch, std::max(defaults.batch, fresh_per_batch.value_or(0)));
  default_to(optimizer.learning_rate, custom ? custom->learning_rate : defaults.learning_rate);
  default_to(optimizer.average_decay, defaults.average_decay);
  default_to(warmup_steps, defaults.warmup_steps);
  default_to(round_rows, defaults.round_rows);
  default_to(replay.window_start, defaults.window_start);
  default_to(replay.window_rows, defaults.window_bytes / row_layout().row_bytes(largest_board));

  // A GPU makes rows faster than a CPU can train on them, so each is searched deeply and used once.
  const bool rows_are_cheap = hardware.plays_on_gpu && !hardware.learns_on_gpu;
  default_to(reuse, rows_are_cheap ? 1 : defaults.reuse);
  if (follows_plan() && simulations == kAutomatic) {
    simulations = rows_are_cheap ? 32 : 12;
    default_to(early_simulations, simulations);
  }
  if (!has_teacher()) default_to(simulations, hardware.plays_on_gpu ? 32 : 16);
  default_to(early_simulations, rows_are_cheap ? simulations : std::min(simulations, 8));
  default_to(threads, hardware.plays_on_gpu ? std::max(1, hardware.cores - 2) : hardware.cores);
  // Over Gloo, every step would pass through the CPU.
  default_to(trainers, hardware.has_nccl ? trainer_cards(/*learns_on_gpu=*/true).size() : 1);
  // Games on larger boards than 9x9 take longer, so fewer are played.
  const int games_on_9x9 = hardware.plays_on_gpu ? 200 : 50;
  default_to(rating_games, games_on_9x9 * 81 / std::max(selfplay.size.area(), 81));
  // Three is the least that gives a net a choice, so that it does not pass into a lost game.
  default_to(rating_visits, hardware.plays_on_gpu ? 17 : 3);

  if (custom) check_custom_codec(*this);
  check_net_shape(shape);
  if (codec()->traits().only_size && selfplay.sizes().size() > 1) {
    throw UsageError("a leela-zero net plays on one board only; leave out other-sizes");
  }
  require_told_rules(shape, selfplay.settings_beyond_plain_rules());
  optimizer.check();
  replay.check();
  if (batch < 2) throw UsageError("batch must be at least 2, for batch normalisation");
  if (reuse < 1) throw UsageError("reuse must be at least 1: every new row is trained on");
  if (fresh_per_batch > batch) {
    throw UsageError(fmt::format("fresh-per-batch cannot exceed the batch size, {}", batch));
  }
}

int Recipe::simulations_at(double progress) const {
  if (progress >= kMiddleEnd || extended_at > 0) return simulations;
  if (progress < kEarlyEnd) return early_simulations;
  return static_cast<int>(std::lround(std::sqrt(early_simulations * simulations)));
}

int Recipe::fresh_per_batch_at(double progress, double fill) const {
  if (fresh_per_batch) return *fresh_per_batch;
  const double usual = progress < kEarlyEnd && extended_at == 0 ? reuse / 2 : reuse;
  const double samples_per_row = std::lerp(1.0, usual, fill);
  return std::clamp(static_cast<int>(std::lround(batch / samples_per_row)), 1, batch);
}

float Recipe::learning_rate_scale(double progress, std::int64_t steps_since_cold_start) const {
  const double warmth =
      std::min(1.0, static_cast<double>(steps_since_cold_start + 1) / warmup_steps);
  const double along = std::clamp(share_of_stretch(progress, extended_at), 0.0, 1.0);
  if (extended_at == 0 || schedule == RateSchedule::kConstant) {
    return static_cast<float>(warmth * scheduled_share(schedule, along, final_rate_share));
  }
  // A high rate shakes a net that has settled, and a short extension could not make up for that.
  const double peak = std::max<double>(1 - extended_at, final_rate_share);
  const double rising = std::lerp(double{final_rate_share}, peak, along / kRiseShare);
  const double falling = peak * scheduled_share(schedule, along, final_rate_share / peak);
  return static_cast<float>(warmth * std::min(rising, falling));
}

std::int64_t Recipe::largest_round() const {
  return round_rows + 2 * go::kMaxArea * data::GameRecord::kMostRowsATurn;
}

std::shared_ptr<const net::Codec> Recipe::codec() const {
  return net::codec_of(shape, selfplay.size);
}

data::RowLayout Recipe::row_layout() const {
  if (custom) return {codec(), optimizer.targets, data::targets_for_any(*codec())};
  return data::RowLayout(codec(), optimizer.targets);
}

Expander Recipe::expander() const {
  return {row_layout(), round_rows, replay.balance_by, std::max(threads / 3, 1)};
}

std::vector<int> Recipe::trainer_cards(bool learns_on_gpu) const {
  std::vector<int> cards;
  for (const int card : backend.gpus()) {
    if (std::ranges::count(cards, card) == 0) cards.push_back(card);
  }
  const std::size_t distinct = cards.size();
  cards.resize(trainers != kAutomatic ? trainers : learns_on_gpu ? distinct : 1);
  for (std::size_t i = distinct; i < cards.size(); ++i) cards[i] = cards[i - distinct];
  return cards;
}

LearnerConfig Recipe::learner_config(const Hardware& hardware) const {
  // LibTorch's sums round differently with each number of threads.
  const int cores_each = is_repeatable ? 1 : hardware.cores / 2 / std::max(trainers, 1);
  return {.shape = shape,
          .size = largest_board,
          .layout = row_layout(),
          .optimizer = optimizer,
          .window_rows = BatchSampler::slots_for(replay, largest_round()),
          .on_gpu = hardware.learns_on_gpu,
          .card = backend.gpus().front(),
          .is_fused = hardware.learns_on_gpu,
          .cpu_threads = hardware.learns_on_gpu ? 1 : std::max(1, cores_each),
          .seed = static_cast<std::uint64_t>(seed)};
}

}  // namespace kiai::train
