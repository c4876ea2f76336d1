#include <fmt/format.h>

#include <deque>

#include "base/active_stopwatch.h"
#include "cli/bench/bench.h"
#include "cli/trainer_process.h"
#include "cli/training/sample_rows.h"
#include "train/learner/parameters.h"
#include "train/loop/batch_sampler.h"
#include "train/trainee/own_net.h"
#include "train/training.h"

namespace kiai::cli {
namespace {

constexpr int kStepsARound = 2;  // Few, so that setting up a round weighs heavily.

// A learner with a full, balanced memory.
class TimedLearner {
 public:
  TimedLearner(train::LearnerFactory& learners, const train::Recipe& recipe,
               train::LearnerConfig config, const data::Rows& rows, std::int64_t capacity,
               int groups)
      : fresh_per_batch_(static_cast<int>(rows.count()) / kStepsARound),
        groups_(groups),
        game_rows_{{{rows, std::vector<data::GroupId>(rows.count())}}} {
    const train::ReplayParams params{.memory = train::MemoryKind::kBalanced,
                                     .window_rows = capacity};
    config.window_rows = train::BatchSampler::slots_for(params, rows.count());
    learner_ = learners.make(config, train::initial_state(recipe.shape, 1));
    sampler_.emplace(*learner_, params, rows.count(), recipe.batch, 1);
    while (sampler_->remembered() < capacity) sampler_->remember(next_rows());
    run_round();
    seconds_ = 0;
    timed_steps_ = 0;
  }

  void run_round() {
    const ActiveStopwatch clock;
    sampler_->train_on(next_rows(), fresh_per_batch_, steps_,
                       [&](std::span<const train::Slot> batch) {
                         learner_->train(batch, steps_++, 1);
                         ++timed_steps_;
                       });
    learner_->take_losses();
    seconds_ += clock.seconds();
  }

  double milliseconds_a_step() const { return 1000 * seconds_ / timed_steps_; }

 private:
  const train::GameRows& next_rows() {
    for (data::GroupId& group : game_rows_.parts.front().groups) group = rows_made_++ % groups_;
    return game_rows_;
  }

  int fresh_per_batch_;
  int groups_;
  train::GameRows game_rows_;
  std::unique_ptr<train::Learner> learner_;
  std::optional<train::BatchSampler> sampler_;
  std::int64_t rows_made_ = 0;
  std::int64_t steps_ = 0;
  int timed_steps_ = 0;
  double seconds_ = 0;
};

class BenchReplayCommand final : public BenchCommand {
 public:
  BenchReplayCommand() : BenchCommand(20) {}

  void declare(Options& options) override {
    BenchCommand::declare(options);
    options.remove("net");
    options.add("rows", most_rows_, {1000, 1'000'000'000}, "Rows in the largest memory");
  }

 private:
  bool times_backend() const override { return false; }

  // The trials take turns, so all meet the same machine.
  void measure(const Invocation& invocation) override {
    train::LearnerFactory& learners = learners_or_hand_over(invocation);
    const std::unique_ptr<backend::Backend> backend = open_backend(1);
    const train::Hardware hardware = train::describe_hardware(*backend, learners);
    train::Recipe recipe{.selfplay = {.size = size()}};
    recipe.complete_for(hardware);
    train::LearnerConfig config = recipe.learner_config(hardware);
    config.card = backend_config().gpus().front();
    config.cpu_threads = threads();
    const data::Rows rows = sample_rows(*backend, size(), recipe.batch / 2, recipe.row_layout());

    constexpr std::int64_t kGroupedRows = 100'000;
    std::deque<TimedLearner> trials;
    for (const auto& [capacity, groups] :
         {std::pair{kGroupedRows, 5}, {kGroupedRows, 5000}, {1000, 5}, {most_rows_, 5}}) {
      trials.emplace_back(learners, recipe, config, rows, capacity, groups);
    }
    for (const ActiveStopwatch clock; clock.seconds() < seconds();) {
      for (TimedLearner& trial : trials) trial.run_round();
    }

    report("batch", recipe.batch);
    const auto compare = [&](const char* what, const TimedLearner& few, const TimedLearner& many) {
      report(fmt::format("step_ms_few_{}", what), few.milliseconds_a_step());
      report(fmt::format("step_ms_many_{}", what), many.milliseconds_a_step());
      report(fmt::format("ratio_of_{}", what),
             many.milliseconds_a_step() / few.milliseconds_a_step());
    };
    compare("groups", trials[0], trials[1]);
    compare("rows", trials[2], trials[3]);
  }

  std::int64_t most_rows_ = 10'000'000;
};

}  // namespace

std::unique_ptr<Command> make_bench_replay_command() {
  return std::make_unique<BenchReplayCommand>();
}

}  // namespace kiai::cli
