#include "train/training_loop.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/log.h"
#include "base/system.h"
#include "net/net_file.h"
#include "train/export_check.h"
#include "train/parameters.h"
#include "train/resume.h"

namespace kiai {
namespace {

constexpr Seconds kPollInterval{0.05};
constexpr std::int64_t kBytesPerRow = 100;  // In a chunk, at most about.

}  // namespace

TrainingLoop::TrainingLoop(RunDirectory& directory, Backend& backend, Learner& learner,
                           const Recipe& recipe, const Checkpoint& start, const Stopwatch& clock)
    : directory_(directory),
      backend_(backend),
      learner_(learner),
      recipe_(recipe),
      clock_(clock),
      start_(start.run),
      run_(start.run),
      published_(start),
      player_{backend.load(decode_net(start.net_file).graph), sha256(start.net_file)},
      batch_(recipe.batch),
      rated_at_seconds_(start.run.seconds),
      progress_line_(start.run),
      rater_(directory, backend, recipe, {start.run.net_number, player_.net}, start.run.rating) {}

RunState TrainingLoop::run() {
  run_.recipe = recipe_.to_toml();
  load_window();
  expand_stored_games(directory_, {run_.games, directory_.totals().games}, recipe_.selfplay.size,
                      recipe_.round_rows, [&](const Intake& intake) {
                        if (!should_stop()) take_in(intake);
                        return !should_stop();
                      });

  player_.simulations = recipe_.simulations_at(progress());
  supply_.emplace(directory_, backend_, recipe_, player_);
  for (tick(); !should_stop(); tick()) {
    if (const std::optional<Intake> intake = supply_->next(kPollInterval)) take_in(*intake);
  }
  supply_->stop();
  tick();
  end_progress();

  if (run_.steps > published_.run.steps) publish();
  if (!interrupted()) {
    log_line("Rating the last net; Ctrl-C skips that.");
    rater_.submit({run_.net_number, player_.net, recipe_.threads});
  }
  rater_.finish();
  // Once more, for the rating. Whatever the net file records must stay as it was.
  published_.run.rating = run_.rating = rater_.newest();
  published_.run.goal_seconds = run_.goal_seconds = progress() < 1 ? run_.goal_seconds : 0;
  commit(directory_, published_);
  directory_.limit_disk_use(disk_bytes());
  return run_;
}

double TrainingLoop::progress() const {
  const double by_steps =
      recipe_.steps > 0 ? static_cast<double>(run_.steps) / static_cast<double>(recipe_.steps) : 0;
  return std::max(run_.seconds / run_.goal_seconds, by_steps);
}

bool TrainingLoop::should_stop() const { return progress() >= 1 || interrupted(); }

void TrainingLoop::tick() {
  run_.seconds = start_.seconds + clock_.seconds();
  run_.rating = rater_.newest();
  if (supply_) run_.evaluations = start_.evaluations + supply_->selfplay().evaluations();
  progress_line_.update(run_, losses_);
}

void TrainingLoop::load_window() {
  const std::int64_t wanted =
      std::min(window_size(run_.rows, recipe_.window_start), recipe_.window_rows);
  expand_stored_games(directory_, {first_game_for(directory_, run_.games, wanted), run_.games},
                      recipe_.selfplay.size, recipe_.round_rows, [&](const Intake& intake) {
                        store(intake.rows);
                        return !interrupted();
                      });
  // Training on a nearly empty window would overfit it and undo what the net knows.
  const std::int64_t enough = std::min(wanted, 2 * std::int64_t{recipe_.window_start});
  if (2 * stored_rows_ >= enough || interrupted()) return;
  refill_rows_ = enough;
  log_line(fmt::format("The window's games are not here; playing {} rows to refill it first.",
                       refill_rows_ - stored_rows_));
  cold_start_step_ = run_.steps;
}

void TrainingLoop::store(const Rows& rows) {
  std::vector<std::int64_t> slots(rows.count());
  for (std::int64_t i = 0; i < rows.count(); ++i)
    slots[i] = (stored_rows_ + i) % recipe_.window_rows;
  if (rows.count() > 0) learner_.store(rows, slots);
  stored_rows_ += rows.count();
}

void TrainingLoop::take_in(const Intake& intake) {
  const std::int64_t first_fresh = stored_rows_;
  store(intake.rows);
  if (first_fresh >= refill_rows_) train_round({first_fresh, stored_rows_}, intake.rows_after);
  run_.games = intake.games_after;
  run_.rows = intake.rows_after;
  publish_if_due();
}

void TrainingLoop::train_round(RowRange fresh, std::int64_t total_rows) {
  const std::int64_t window =
      std::min({window_size(total_rows, recipe_.window_start), recipe_.window_rows, fresh.end});
  const RowRange memory{std::min(fresh.end - window, fresh.begin), fresh.begin};
  ReplayRound round(fresh, memory, recipe_.fresh_per_batch_at(progress()),
                    derive_seed(recipe_.seed + 1, run_.steps));
  while (round.steps_left() > 0) {
    round.next_batch(batch_);
    for (std::int64_t& row : batch_) row %= recipe_.window_rows;
    learner_.train({{{recipe_.selfplay.size, batch_}}}, run_.steps,
                   recipe_.learning_rate_scale(progress(), run_.steps - cold_start_step_));
    ++run_.steps;
    run_.samples += recipe_.batch;
    tick();
  }
  losses_ = learner_.take_losses();
  if (!std::isfinite(losses_.total)) throw diverged("the loss became NaN");
}

void TrainingLoop::publish_if_due() {
  // A net that has trained for hours changes little in a minute, and disks wear.
  const double interval = std::max(recipe_.publish_seconds, std::min(run_.seconds / 1000, 60.0));
  const bool is_time = run_.seconds >= published_.run.seconds + interval;
  // Games can be deleted only once a checkpoint has taken them in.
  const bool disk_fills = (run_.rows - published_.run.rows) * kBytesPerRow > disk_bytes() / 20;
  if (run_.steps == published_.run.steps || !(is_time || disk_fills)) return;
  publish();

  // Ten matches a run, and more at its start, where a net soon wins every game against an old one.
  const double goal = run_.goal_seconds;
  const double rating_interval =
      std::min(std::max(std::min(goal / 40, 60.0), run_.seconds / 3), goal / 10);
  if (rater_.is_idle() && run_.seconds >= rated_at_seconds_ + rating_interval &&
      goal - run_.seconds > rating_interval / 2) {
    rater_.submit({run_.net_number, player_.net});
    rated_at_seconds_ = run_.seconds;
  }
}

void TrainingLoop::publish() {
  Checkpoint checkpoint{run_, learner_.state()};
  ++checkpoint.run.net_number;
  checkpoint.run.previous_net = published_.run.net;
  try {
    validate_state(recipe_.shape, checkpoint.tensors);
    export_net(checkpoint);
  } catch (const Error& error) {
    throw diverged(error.what());
  }
  // Checks and plays the very bytes that go to disk, so that a game's net hash is true.
  const Graph graph = decode_net(checkpoint.net_file).graph;
  check_export(graph, learner_, recipe_.selfplay.size);
  commit(directory_, checkpoint);
  published_ = std::move(checkpoint);
  run_.net_number = published_.run.net_number;

  player_ = {backend_.load(graph), sha256(published_.net_file), recipe_.simulations_at(progress())};
  if (supply_) supply_->selfplay().set_player(player_);
  directory_.limit_disk_use(disk_bytes());
}

Error TrainingLoop::diverged(std::string_view symptom) const {
  return Error(fmt::format(
      "training diverged by step {}: {}. The checkpoint of step {} is intact; resume from it with "
      "a lower rate, such as --set learning-rate={:.2g}",
      run_.steps, symptom, published_.run.steps, recipe_.optimizer.learning_rate / 3));
}

}  // namespace kiai
