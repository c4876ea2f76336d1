#include "train/loop/training_loop.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/log.h"
#include "base/numeric.h"
#include "base/os/system.h"
#include "train/checkpoint/resume.h"

namespace kiai::train {
namespace {

constexpr Seconds kPollInterval{0.05};
// On two cores, about as long as the usual time between nets.
constexpr int kRoundsARepeatableNet = 4;

}  // namespace

TrainingLoop::TrainingLoop(data::RunDirectory& directory, Players& players,
                           const StageLearner& learner, const Plan& plan, const Recipe& recipe,
                           const Checkpoint& start, const RunClock& clock)
    : directory_(directory),
      players_(players),
      learner_(*learner.learner),
      save_(learner.save),
      plan_(plan),
      recipe_(recipe),
      clock_(clock),
      run_(start.run),
      published_(start),
      progress_line_(start.run),
      log_(directory, recipe, start.run) {}

TrainingLoop::End TrainingLoop::run() {
  // Games that wait from an earlier board are no longer worth their time.
  run_.games = std::max(run_.games, run_.plan.first_game);
  run_.rows = std::max(run_.rows, run_.plan.first_row);
  run_.recipe = recipe_.to_public_toml();
  if (recipe_.has_teacher()) run_.is_zero = false;
  disk_.enforce_limit(run_.champion);
  disk_.check_room();
  disk_.require_room();
  if (recipe_.replay.outside_share < 1) {
    play_and_train();
  } else {
    fill_replay_memory();
    for (tick(); !should_stop(); publish_if_due()) {
      train_round([&](std::uint64_t seed, const BatchSampler::Step& step) {
        sampler_->train_on_outside(ceil_div(recipe_.round_rows, recipe_.fresh_per_batch_at(1)),
                                   seed, [&](std::span<const Slot> batch) {
                                     log_.measure_entropy(learner_, batch);
                                     step(batch);
                                   });
      });
    }
  }
  tick();
  end_progress();
  log_.add_last_point(run_);

  // In a repeatable run, a net at any other step would change the games that follow.
  const bool may_publish = !recipe_.is_repeatable || progress() >= 1 || next_stage_;
  if (may_publish && run_.steps > published_.run.steps) publish();
  if (!is_cut_off()) return {run_, std::move(published_), next_stage_};
  players_.finish();
  players_.report(run_);
  log_.update_ratings();

  // Commit once more, to store the final rating. The fields that the net file repeats must not
  // change.
  published_.run.rating = run_.rating;
  published_.run.goal_seconds = run_.goal_seconds = progress() < 1 ? run_.goal_seconds : 0;
  commit(directory_, published_);
  disk_.enforce_limit(published_.run.champion);
  disk_.report();
  if (progress() < 1) disk_.require_room();
  return {run_, std::move(published_)};
}

bool TrainingLoop::is_cut_off() const {
  return progress() >= 1 || interrupted() || players_.needs_restart() || disk_.is_out_of_room();
}

void TrainingLoop::tick() {
  run_.seconds = clock_.seconds();
  if (recipe_.is_repeatable) {
    // Only an estimate, for the progress line and the spacing of ratings.
    const double estimate = run_.steps > 0 ? run_.seconds / progress() : run_.goal_seconds;
    run_.goal_seconds = std::max(estimate, run_.seconds + 1);
  }
  if (const Stage due = plan_.stage_at(run_.plan, progress()); due != run_.plan.stage) {
    next_stage_ = due;
  }
  players_.report(run_);
  progress_line_.update(run_, log_.losses(), players_.comparison());
  log_.offer(run_);
}

void TrainingLoop::fill_replay_memory() {
  const ReplayParams& replay = recipe_.replay;
  const bool plays = replay.outside_share < 1;
  // The memory starts afresh on each board of the plan.
  const std::int64_t rows = run_.rows - run_.plan.first_row;
  const std::int64_t wanted = plays ? replay.rows_kept_of(rows) : 0;
  const data::ChunkEntry first =
      first_chunk_for(directory_, run_.games, replay.is_window() || !plays ? wanted : rows)
          .value_or(data::ChunkEntry{.first_game = run_.games, .first_row = run_.rows});
  sampler_.emplace(learner_, replay, recipe_.largest_round(), recipe_.batch,
                   derive_seed(recipe_.seed + 4, recipe_.is_repeatable ? 0 : run_.steps),
                   std::max<std::int64_t>(first.first_row - run_.plan.first_row, 0));
  Expander expander = recipe_.expander();
  expander.threads = recipe_.threads;  // Self-play soon waits for the trainer anyway.
  expander.expand(directory_, {std::max(first.first_game, run_.plan.first_game), run_.games},
                  [&](const GameRows& game_rows) {
                    sampler_->remember(game_rows);
                    return !interrupted();
                  });
  // Outside games come last, or a window would push them out at once.
  if (!replay.outside_folders().empty()) {
    run_.is_zero = false;
    expand_outside_games(replay, recipe_.selfplay.sizes(), expander,
                         [&](const GameRows& game_rows) {
                           sampler_->remember_outside(game_rows);
                           return !interrupted();
                         });
  }
  // The usual draws from a nearly empty memory would overfit it, and undo what the net knows.
  const bool starts_trained = plays && run_.steps == 0 && !recipe_.first_net.empty();
  // Such a refill must go on after a resume.
  if (recipe_.is_repeatable && !recipe_.first_net.empty())
    refill_rows_ = replay.rows_kept_of(replay.window_start);
  const std::int64_t enough = starts_trained
                                  ? replay.rows_kept_of(replay.window_start)
                                  : std::min(wanted, 2 * std::int64_t{replay.window_start});
  if (2 * sampler_->remembered() >= enough || interrupted()) return;
  refill_rows_ = enough;
  log_line(fmt::format(
      "The replay memory has too few games; until it has {} rows, each is used less often.",
      refill_rows_));
  run_.cold_start_step = run_.steps;
}

void TrainingLoop::play_and_train() {
  const std::int64_t backlog_end =
      players_.supplies_backlog() ? run_.games : directory_.totals().games;
  // First, so that the card has work while the memory fills.
  players_.start(run_, progress());
  fill_replay_memory();
  recipe_.expander().expand(directory_, {run_.games, backlog_end}, [&](const GameRows& game_rows) {
    if (!should_stop()) take_in(game_rows);
    return !should_stop();
  });
  for (tick(); !should_stop(); tick()) {
    if (const std::optional<GameRows> game_rows = players_.next(kPollInterval, progress()))
      take_in(*game_rows);
  }
  players_.stop();
}

void TrainingLoop::take_in(const GameRows& game_rows) {
  // The run may have lost its teacher since, before any checkpoint told of one.
  if (game_rows.is_taught) run_.is_zero = false;
  if (game_rows.is_overdue) {
    sampler_->remember(game_rows);
  } else {
    const auto held = static_cast<double>(sampler_->remembered());
    const double fill =
        sampler_->remembered() < refill_rows_ ? held / static_cast<double>(refill_rows_) : 1;
    train_round([&](std::uint64_t seed, const BatchSampler::Step& step) {
      sampler_->train_on(
          game_rows, recipe_.fresh_per_batch_at(progress(), fill), seed, step,
          [&](std::span<const Slot> fresh) { log_.measure_held_out(learner_, fresh); });
    });
  }
  run_.games = game_rows.games_after;
  run_.rows = game_rows.rows_after;
  for (const GameRows::Part& part : game_rows.parts) {
    run_.plan.experience += experience_of(part.rows.count(), part.rows.size);
  }
  publish_if_due();
}

void TrainingLoop::train_round(
    const std::function<void(std::uint64_t, const BatchSampler::Step&)>& round) {
  round(derive_seed(recipe_.seed + 1, run_.steps), [&](std::span<const Slot> batch) {
    const float scale = recipe_.learning_rate_scale(progress(), run_.steps - run_.cold_start_step);
    learner_.train(batch, run_.steps, scale);
    log_.note_rate(scale * recipe_.optimizer.learning_rate);
    ++run_.steps;
    run_.samples += recipe_.batch;
    tick();
  });
  ++unpublished_rounds_;
  log_.note_round(learner_.take_losses());
  if (!std::isfinite(log_.losses().total)) throw diverged("the loss became NaN");
}

// An older net changes more slowly, and the trainer stands still while it publishes.
bool TrainingLoop::is_publishing_due() const {
  if (recipe_.is_repeatable) {
    return unpublished_rounds_ >= kRoundsARepeatableNet &&
           run_.steps - published_.run.steps >= std::min<std::int64_t>(run_.steps / 80, 1000);
  }
  const double interval = std::max(recipe_.publish_seconds, std::min(run_.seconds / 80, 60.0));
  const bool is_time = run_.seconds >= published_.run.seconds + interval;
  return is_time || disk_.needs_checkpoint(run_.rows - published_.run.rows);
}

void TrainingLoop::publish_if_due() {
  if (is_publishing_due() && run_.steps > published_.run.steps) publish();
  disk_.check_room();
}

void TrainingLoop::publish() {
  players_.before_publishing();
  unpublished_rounds_ = 0;
  Checkpoint checkpoint{run_};
  checkpoint.run.net_number = directory_.next_net_number();
  if (recipe_.gate.rule == rating::GateParams::Rule::kNone)
    checkpoint.run.champion = checkpoint.run.net_number;
  checkpoint.run.lineage = published_.run.lineage;
  try {
    save_(checkpoint);
  } catch (const Divergence& symptom) {
    throw diverged(symptom.what());
  }
  commit(directory_, checkpoint);
  published_ = std::move(checkpoint);
  run_.net_number = published_.run.net_number;

  players_.adopt(published_, progress());
  disk_.enforce_limit(published_.run.champion);
}

Error TrainingLoop::diverged(std::string_view symptom) const {
  return Error(fmt::format(
      "training diverged by step {}: {}. The checkpoint of step {} is intact; resume from it with "
      "a lower rate, such as --set learning-rate={:.2g}",
      run_.steps, symptom, published_.run.steps, recipe_.optimizer.learning_rate / 3));
}

}  // namespace kiai::train
