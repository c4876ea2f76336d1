#include "train/players/volunteers.h"

#include <algorithm>

#include "base/log.h"
#include "base/os/system.h"
#include "base/threads/pacing.h"
#include "hosting/coordinator/match_scheduler.h"
#include "hosting/coordinator/worker_registry.h"
#include "hosting/protocol/job_settings.h"
#include "train/checkpoint/rollback.h"

namespace kiai::train {
namespace {

constexpr double kFollowSeconds = 0.1;
constexpr double kReportSeconds = 0.25;
constexpr std::int64_t kChunksOfBacklog = 4;
// A finished run no longer waits for a worker that has sent nothing for this long.
constexpr double kRaterSilenceSeconds = 120;

}  // namespace

hosting::Plan plan_for(const Recipe& recipe, std::int64_t rows, double progress) {
  const auto [least, most] = std::minmax(recipe.early_simulations, recipe.simulations);
  return {.terms = hosting::job_settings_for(recipe.selfplay, least, most, recipe.rating_visits),
          .simulations = recipe.simulations_at(progress),
          .gate = recipe.gate,
          .rating_games = recipe.rating_games,
          .round_rows = recipe.round_rows,
          .window_rows =
              recipe.replay.rows_kept_of(std::max<std::int64_t>(rows, recipe.replay.window_start)),
          .is_over = progress >= 1};
}

void import_hosted_matches(const Path& run) {
  if (!std::filesystem::exists(hosting::Ledger::file_in(run))) return;
  const hosting::Ledger ledger(run, /*create=*/false);
  hosting::MatchScheduler(ledger).pool_earlier_matches(data::RunIndex(run, /*create=*/true));
}

Volunteers::Volunteers(data::RunDirectory& directory, const Recipe& recipe, const Checkpoint& start)
    : directory_(directory),
      recipe_(recipe),
      index_(directory.path(), /*create=*/false),
      ledger_(directory.path(), /*create=*/true),
      purges_(index_.mark(data::RunIndex::Mark::kPurges)) {
  keep_for_rollback(directory.path(), start.run.net_number);
  rating::RatingLadder(index_).start_from(start.run.net_number, start.run.rating);
  // A net with new inputs skips the gate, as one does after a rollback.
  if (recipe.gate.rule != rating::GateParams::Rule::kNone &&
      start.run.champion > hosting::MatchScheduler(ledger_).champion().number) {
    data::RunIndex(directory.path(), /*create=*/true)
        .set_mark(data::RunIndex::Mark::kUngatedNet, start.run.champion);
  }
}

void Volunteers::start(const RunState& run, double progress) {
  publish_plan(run, progress);
  follower_.start([this, game = run.games](const std::stop_token& stop) { follow(game, stop); });
}

void Volunteers::follow(std::int64_t game, const std::stop_token& stop) {
  const data::RunIndex index(directory_.path(), /*create=*/false);
  const Expander expander = recipe_.expander();
  while (!stop.stop_requested()) {
    const std::vector<data::ChunkEntry> waiting = index.chunks_from(game, kChunksOfBacklog + 1);
    if (waiting.empty()) {
      pause_for(kFollowSeconds, stop);
      continue;
    }
    // Workers do not wait for a slow trainer, so it must catch up by itself.
    const data::ChunkEntry& entry = waiting.front();
    const std::int64_t rows = index.totals().rows;
    const bool is_overdue =
        std::ssize(waiting) > kChunksOfBacklog &&
        2 * (rows - entry.first_row - entry.rows) > recipe_.replay.rows_kept_of(rows);
    const data::RowRange games{game, entry.first_game + entry.games};
    expander.expand(directory_.read_chunk(entry), games, [&](GameRows piece) {
      piece.is_overdue = is_overdue;
      return game_rows_.push(std::move(piece));
    });
    game = games.end;
  }
}

std::optional<GameRows> Volunteers::next(Seconds timeout, double /*progress*/) {
  follower_.check();
  return game_rows_.pop_within(timeout);
}

void Volunteers::stop() {
  follower_.request_stop();
  game_rows_.close();
  follower_.join();
}

void Volunteers::adopt(const Checkpoint& published, double progress) {
  keep_for_rollback(directory_.path(), published.run.net_number);
  publish_plan(published.run, progress);
}

void Volunteers::publish_plan(const RunState& run, double progress) const {
  hosting::Plan plan = plan_for(recipe_, run.rows, progress);
  plan.goal_seconds = run.goal_seconds;
  ledger_.set_plan(plan);
}

// Rating games are only for workers that are no longer new, and strangers cannot finish a match.
bool Volunteers::has_raters() const {
  return hosting::WorkerRegistry(ledger_).invited_at_work(kRaterSilenceSeconds).trusted > 0;
}

void Volunteers::finish() {
  std::optional<hosting::Plan> plan = ledger_.plan();
  if (!plan || interrupted() || needs_restart_) return;
  plan->is_over = true;
  ledger_.set_plan(*plan);
  if (has_raters()) log_line("The workers are rating the last net; Ctrl-C skips that.");
  // At least one pause, so that the next report reads the ratings again.
  do {
    pause_for(kReportSeconds, {});
  } while (!interrupted() && has_raters() &&
           !hosting::MatchScheduler(ledger_).is_idle(index_, *plan));
}

void Volunteers::report(RunState& run) {
  if (since_report_.seconds() < kReportSeconds) return;
  since_report_ = {};
  if (const std::optional<data::NetEntry> rated = index_.newest_rated_net())
    run.rating = *rated->rating;
  comparison_ = rating::RatingLadder(index_).brief_comparison();
  run.evaluations = std::max(run.evaluations, ledger_.counters()["visits"]);
  run.champion = std::max(run.champion, hosting::MatchScheduler(ledger_).champion().number);
  needs_restart_ = index_.mark(data::RunIndex::Mark::kPurges) != purges_ ||
                   is_rollback_ordered(directory_.path());
}

}  // namespace kiai::train
