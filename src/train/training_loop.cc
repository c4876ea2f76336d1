#include "train/training_loop.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/log.h"
#include "base/numeric.h"
#include "base/system.h"
#include "net/net_file.h"
#include "train/export_check.h"
#include "train/outside_games.h"
#include "train/parameters.h"
#include "train/resume.h"

namespace kiai {
namespace {

constexpr Seconds kPollInterval{0.05};
constexpr std::int64_t kBytesPerRow = 100;  // In a chunk, at most about.

Gate::Match gating_match(const Recipe& recipe, Backend& backend) {
  return [&](const Contender& first, const Contender& second, int games,
             const GameObserver& observer, const std::stop_token& stop) {
    MatchConfig config = recipe.match_config(games);
    config.seed = derive_seed(recipe.seed + 3, first.number);
    config.should_stop = [&] { return stop.stop_requested() || interrupted(); };
    return play_match(recipe.match_player(backend, first.player.net),
                      recipe.match_player(backend, second.player.net), config, observer);
  };
}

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
      newest_(contender_of(start.run.net_number, start.net_file)),
      rated_at_seconds_(start.run.seconds),
      progress_line_(start.run),
      rater_(directory, backend, recipe, {newest_.number, newest_.player.net}, start.run.rating),
      gate_(recipe.gate, stored_champion(), gating_match(recipe, backend)) {}

RunState TrainingLoop::run() {
  run_.recipe = recipe_.to_toml();
  load_memory();
  if (recipe_.replay.outside_share < 1) {
    play_and_train();
  } else {
    for (tick(); !should_stop(); publish_if_due()) {
      train_round([&](std::uint64_t seed, const Feed::Step& step) {
        feed_->train_on_outside(ceil_div(recipe_.round_rows, recipe_.fresh_per_batch_at(1)), seed,
                                step);
      });
    }
  }
  tick();
  end_progress();

  if (run_.steps > published_.run.steps) publish();
  if (!interrupted()) {
    log_line("Rating the last net; Ctrl-C skips that.");
    rater_.submit({newest_.number, newest_.player.net, recipe_.threads});
  }
  rater_.finish();
  // Once more, for the rating. Whatever the net file records must stay as it was.
  published_.run.rating = run_.rating = rater_.newest();
  published_.run.goal_seconds = run_.goal_seconds = progress() < 1 ? run_.goal_seconds : 0;
  commit(directory_, published_);
  directory_.limit_disk_use(disk_bytes(), published_.run.champion);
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
  history_.offer({run_.seconds, run_.goal_seconds, run_.games, run_.steps, run_.samples,
                  run_.evaluations, losses_.policy, losses_.value});
}

void TrainingLoop::load_memory() {
  const ReplayParams& replay = recipe_.replay;
  const bool plays = replay.outside_share < 1;
  const std::int64_t wanted = plays ? replay.rows_kept_of(run_.rows) : 0;
  const std::optional<ChunkEntry> first =
      first_chunk_for(directory_, run_.games, replay.is_window() || !plays ? wanted : run_.rows);
  feed_.emplace(learner_, replay, recipe_.largest_round(), recipe_.batch,
                derive_seed(recipe_.seed + 4, run_.steps), first ? first->first_row : run_.rows);
  recipe_.expander().expand(directory_, {first ? first->first_game : run_.games, run_.games},
                            [&](const Intake& intake) {
                              feed_->remember(intake);
                              return !interrupted();
                            });
  // Last, or a window would push them out at once.
  if (!replay.outside_folders().empty()) {
    run_.is_zero = false;
    expand_outside_games(replay, recipe_.selfplay.sizes(), recipe_.expander(),
                         [&](const Intake& intake) {
                           feed_->remember_outside(intake);
                           return !interrupted();
                         });
  }
  // Training on a nearly empty memory would overfit it and undo what the net knows.
  const bool starts_trained = plays && run_.steps == 0 && !recipe_.first_net.empty();
  const std::int64_t enough = starts_trained
                                  ? replay.rows_kept_of(replay.window_start)
                                  : std::min(wanted, 2 * std::int64_t{replay.window_start});
  if (2 * feed_->remembered() >= enough || interrupted()) return;
  refill_rows_ = enough;
  log_line(fmt::format("The memory has too few games; playing {} rows to fill it first.",
                       refill_rows_ - feed_->remembered()));
  run_.cold_start_step = run_.steps;
}

void TrainingLoop::play_and_train() {
  recipe_.expander().expand(directory_, {run_.games, directory_.totals().games},
                            [&](const Intake& intake) {
                              if (!should_stop()) take_in(intake);
                              return !should_stop();
                            });
  supply_.emplace(directory_, backend_, recipe_, player());
  for (tick(); !should_stop(); tick()) {
    if (const std::optional<Intake> intake = supply_->next(kPollInterval)) take_in(*intake);
    if (gate_.champion().number != run_.champion) supply_->selfplay().set_player(player());
  }
  supply_->stop();
  if (const ResignSummary resigned = supply_->selfplay().resignations();
      resigned.games_checked > 0) {
    log_line(
        fmt::format("Players resign below a win rate of {:.1f}%. Of the latest games that were "
                    "played out, {:.1f}% would have been resigned wrongly.",
                    100 * resigned.threshold, 100 * resigned.false_share));
  }
}

void TrainingLoop::take_in(const Intake& intake) {
  if (feed_->remembered() < refill_rows_) {
    feed_->remember(intake);
  } else {
    train_round([&](std::uint64_t seed, const Feed::Step& step) {
      feed_->train_on(intake, recipe_.fresh_per_batch_at(progress()), seed, step);
    });
  }
  run_.games = intake.games_after;
  run_.rows = intake.rows_after;
  publish_if_due();
}

void TrainingLoop::train_round(const std::function<void(std::uint64_t, const Feed::Step&)>& round) {
  round(derive_seed(recipe_.seed + 1, run_.steps), [&](std::span<const BatchPart> batch) {
    learner_.train(batch, run_.steps,
                   recipe_.learning_rate_scale(progress(), run_.steps - run_.cold_start_step));
    ++run_.steps;
    run_.samples += recipe_.batch;
    tick();
  });
  losses_ = learner_.take_losses();
  if (!std::isfinite(losses_.total)) throw diverged("the loss became NaN");
}

Contender TrainingLoop::contender_of(std::int64_t number, const std::string& net_file) const {
  return {number,
          {.net = backend_.load(decode_net(net_file).graph),
           .digest = sha256(net_file),
           .codec = recipe_.codec()}};
}

Contender TrainingLoop::stored_champion() const {
  if (recipe_.gate.rule == GateParams::Rule::kNone) return newest_;
  for (const NetEntry& net : directory_.nets()) {
    const Path file = directory_.path() / net.file();
    if (net.number != run_.champion || !std::filesystem::exists(file)) continue;
    return contender_of(net.number, read_file(file, kMaxNetBytes));
  }
  log_line("The net that last passed the gate is not here, so the newest takes its place.");
  return newest_;
}

SelfPlayer TrainingLoop::player() {
  Contender champion = gate_.champion();
  run_.champion = champion.number;
  champion.player.simulations = recipe_.simulations_at(progress());
  return champion.player;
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
    rater_.submit({newest_.number, newest_.player.net});
    rated_at_seconds_ = run_.seconds;
  }
}

void TrainingLoop::publish() {
  Checkpoint checkpoint{run_, learner_.state()};
  ++checkpoint.run.net_number;
  if (recipe_.gate.rule == GateParams::Rule::kNone)
    checkpoint.run.champion = checkpoint.run.net_number;
  checkpoint.run.previous_net = published_.run.net;
  try {
    validate_state(recipe_.shape, checkpoint.tensors, recipe_.selfplay.size);
    export_net(checkpoint);
  } catch (const Error& error) {
    throw diverged(error.what());
  }
  // Checks and plays the very bytes that go to disk, so that a game's net hash is true.
  check_export(decode_net(checkpoint.net_file).graph, learner_, recipe_.selfplay.size,
               *recipe_.codec());
  commit(directory_, checkpoint);
  published_ = std::move(checkpoint);
  run_.net_number = published_.run.net_number;

  newest_ = contender_of(run_.net_number, published_.net_file);
  gate_.offer(newest_);
  if (supply_) supply_->selfplay().set_player(player());
  directory_.limit_disk_use(disk_bytes(), published_.run.champion);
}

Error TrainingLoop::diverged(std::string_view symptom) const {
  return Error(fmt::format(
      "training diverged by step {}: {}. The checkpoint of step {} is intact; resume from it with "
      "a lower rate, such as --set learning-rate={:.2g}",
      run_.steps, symptom, published_.run.steps, recipe_.optimizer.learning_rate / 3));
}

}  // namespace kiai
