#include "train/local_players.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/log.h"
#include "base/system.h"
#include "net/net_file.h"

namespace kiai {
namespace {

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

LocalPlayers::LocalPlayers(RunDirectory& directory, Backend& backend, const Recipe& recipe,
                           const Checkpoint& start)
    : directory_(directory),
      backend_(backend),
      recipe_(recipe),
      earlier_evaluations_(start.run.evaluations),
      rated_at_seconds_(start.run.seconds),
      newest_(contender_of(start.run.net_number, start.net_file)),
      rater_(directory, backend, recipe, {newest_.number, newest_.player.net}, start.run.rating),
      gate_(recipe.gate, stored_champion(start.run.champion), gating_match(recipe, backend)) {}

void LocalPlayers::start(const RunState& /*run*/, double progress) {
  supply_.emplace(directory_, backend_, recipe_, player(progress));
}

std::optional<Intake> LocalPlayers::next(Seconds timeout, double progress) {
  if (gate_.champion().number != playing_) supply_->selfplay().set_player(player(progress));
  return supply_->next(timeout);
}

void LocalPlayers::stop() {
  supply_->stop();
  const ResignSummary resigned = supply_->selfplay().resignations();
  if (resigned.games_checked > 0) log_line(resigned.sentence());
}

void LocalPlayers::adopt(const Checkpoint& published, double progress) {
  newest_ = contender_of(published.run.net_number, published.net_file);
  gate_.offer(newest_);
  if (supply_) supply_->selfplay().set_player(player(progress));
  if (progress < 1) rate_if_due(published.run);
}

// Ten matches a run, and more at its start, where a net soon wins every game against an old one.
void LocalPlayers::rate_if_due(const RunState& run) {
  const double goal = run.goal_seconds;
  const double interval = std::min(std::max(std::min(goal / 40, 60.0), run.seconds / 3), goal / 10);
  if (rater_.is_idle() && run.seconds >= rated_at_seconds_ + interval &&
      goal - run.seconds > interval / 2) {
    rater_.submit({newest_.number, newest_.player.net});
    rated_at_seconds_ = run.seconds;
  }
}

void LocalPlayers::report(RunState& run) {
  run.rating = rater_.newest();
  run.champion = gate_.champion().number;
  if (supply_) run.evaluations = earlier_evaluations_ + supply_->selfplay().evaluations();
}

void LocalPlayers::finish() {
  if (!interrupted()) {
    log_line("Rating the last net; Ctrl-C skips that.");
    rater_.submit({newest_.number, newest_.player.net, recipe_.threads});
  }
  rater_.finish();
}

Contender LocalPlayers::contender_of(std::int64_t number, const std::string& net_file) const {
  return {number,
          {.net = backend_.load(decode_net(net_file).graph),
           .digest = sha256(net_file),
           .codec = recipe_.codec()}};
}

Contender LocalPlayers::stored_champion(std::int64_t number) const {
  if (recipe_.gate.rule == GateParams::Rule::kNone) return newest_;
  for (const NetEntry& net : directory_.nets()) {
    const Path file = directory_.path() / net.file();
    if (net.number != number || !std::filesystem::exists(file)) continue;
    return contender_of(net.number, read_file(file, kMaxNetBytes));
  }
  log_line("The net that last passed the gate is not here, so the newest takes its place.");
  return newest_;
}

SelfPlayer LocalPlayers::player(double progress) {
  Contender champion = gate_.champion();
  playing_ = champion.number;
  champion.player.simulations = recipe_.simulations_at(progress);
  return champion.player;
}

}  // namespace kiai
