// The trainer's side of a run: take in a round of rows, train on it, and now and then publish a
// net. It runs on the calling thread, beside its Players.
#pragma once

#include <optional>

#include "base/active_stopwatch.h"
#include "train/checkpoint/checkpoint.h"
#include "train/loop/batch_sampler.h"
#include "train/loop/disk_budget.h"
#include "train/loop/progress_line.h"
#include "train/loop/run_log.h"
#include "train/players/players.h"
#include "train/recipe/recipe.h"
#include "train/trainee/trainee.h"

namespace kiai::train {

// The run's seconds, which go on from those of its checkpoint.
struct RunClock {
  ActiveStopwatch stopwatch;
  double earlier_seconds = 0;

  double seconds() const { return earlier_seconds + stopwatch.seconds(); }
};

// For one stage of the run's plan.
class TrainingLoop {
 public:
  struct End {
    RunState run;
    Checkpoint published;
    std::optional<Stage> next_stage;  // If that is why it ended.
  };

  // `learner` holds the state of `start`, which is committed in `directory`.
  TrainingLoop(data::RunDirectory& directory, Players& players, const StageLearner& learner,
               const Plan& plan, const Recipe& recipe, const Checkpoint& start,
               const RunClock& clock);

  // Returns when the goal or the next stage is reached or the user interrupts, with everything
  // committed. Throws, likewise, when the disk is nearly full.
  End run();

 private:
  double progress() const { return progress_of(run_, recipe_); }
  bool is_cut_off() const;
  bool should_stop() const { return is_cut_off() || next_stage_; }
  void tick();

  void fill_replay_memory();
  void play_and_train();
  void take_in(const GameRows& game_rows);
  // `round` takes each of its steps through the function that it is given.
  void train_round(const std::function<void(std::uint64_t seed, const BatchSampler::Step&)>& round);

  bool is_publishing_due() const;
  void publish_if_due();
  void publish();
  Error diverged(std::string_view symptom) const;

  data::RunDirectory& directory_;
  Players& players_;
  BatchLearner& learner_;
  const std::function<void(Checkpoint&)>& save_;
  const Plan& plan_;
  const Recipe& recipe_;
  const RunClock& clock_;
  RunState run_;
  Checkpoint published_;
  std::optional<Stage> next_stage_;
  int unpublished_rounds_ = 0;

  std::optional<BatchSampler> sampler_;
  std::int64_t refill_rows_ = 0;  // With fewer in the replay memory, rows are used less often.
  ProgressLine progress_line_;
  DiskBudget disk_{directory_, recipe_};
  RunLog log_;
};

}  // namespace kiai::train
