#include "train/players/local_players.h"

#include <algorithm>
#include <utility>

#include "base/log.h"
#include "net/formats/net_file.h"

namespace kiai::train {

LocalPlayers::LocalPlayers(data::RunDirectory& directory, backend::Backend& backend,
                           backend::Backend& rating_backend, const Recipe& recipe,
                           const Checkpoint& start, selfplay::Teacher* teacher, NetLoader load)
    : directory_(directory),
      backend_(backend),
      load_(std::move(load)),
      recipe_(recipe),
      teacher_(teacher),
      earlier_evaluations_(start.run.evaluations),
      champion_(first_champion(start)),
      rater_(directory.path(), rating_backend, recipe, start.run, champion_.number, load_) {}

void LocalPlayers::start(const RunState& /*run*/, double progress) {
  supply_.emplace(directory_, *champion_.model.backend, recipe_, player(progress), teacher_);
}

std::optional<GameRows> LocalPlayers::next(Seconds timeout, double progress) {
  if (const std::int64_t number = rater_.standing().champion; number > champion_.number) {
    champion_ = load_stored(number).value_or(champion_);
    supply_->selfplay().set_player(player(progress));
  }
  return supply_->next(timeout);
}

void LocalPlayers::stop() {
  supply_->stop();
  const selfplay::ResignSummary resigned = supply_->selfplay().resignations();
  if (resigned.games_checked > 0) log_line(resigned.sentence());
}

void LocalPlayers::adopt(const Checkpoint& published, double progress) {
  if (!is_gated()) champion_ = load(published.run.net_number, published.net_file);
  if (supply_) supply_->selfplay().set_player(player(progress));
  rater_.wake(published.run, progress);
}

void LocalPlayers::report(RunState& run) {
  const Rater::Standing standing = rater_.standing();
  run.rating = standing.rating;
  run.champion = std::max(champion_.number, standing.champion);
  if (supply_) run.evaluations = earlier_evaluations_ + supply_->selfplay().evaluations();
}

LocalPlayers::LoadedNet LocalPlayers::load(std::int64_t number, const std::string& net_file) const {
  return {number, load_(backend_, net_file), sha256(net_file)};
}

std::optional<LocalPlayers::LoadedNet> LocalPlayers::load_stored(std::int64_t number) const {
  for (const data::NetEntry& net : directory_.nets()) {
    const Path file = directory_.path() / net.file();
    if (net.number == number && std::filesystem::exists(file))
      return load(number, read_file(file, net::kMaxNetBytes));
  }
  return std::nullopt;
}

LocalPlayers::LoadedNet LocalPlayers::first_champion(const Checkpoint& start) const {
  if (is_gated()) {
    if (std::optional<LoadedNet> stored = load_stored(start.run.champion))
      return std::move(*stored);
    log_line("The net that last passed the gate is not here, so the newest takes its place.");
  }
  return load(start.run.net_number, start.net_file);
}

selfplay::SelfPlayer LocalPlayers::player(double progress) const {
  const backend::Model& model = champion_.model;
  return {model.net, champion_.digest, recipe_.simulations_at(progress), model.codec};
}

}  // namespace kiai::train
