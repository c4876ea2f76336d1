#include "train/rater.h"

#include <cmath>
#include <utility>

#include "base/system.h"
#include "net/net_file.h"
#include "play/match.h"

namespace kiai {

Rater::Rater(RunDirectory& directory, Backend& backend, const Recipe& recipe, Entrant current,
             Rating known)
    : directory_(directory),
      backend_(backend),
      recipe_(recipe),
      opponent_(std::move(current)),
      rating_(known) {
  std::vector<NetEntry> rated = directory.nets();
  std::erase_if(rated, [&](const NetEntry& net) {
    return !net.rating || !std::filesystem::exists(directory.path() / net.file());
  });
  if (rated.empty()) {
    directory.set_rating(opponent_.number, rating_);
  } else {
    const NetEntry& newest = rated.back();
    opponent_ = {newest.number, backend.load(read_net(directory.path() / newest.file()).graph)};
    rating_ = *newest.rating;
  }

  thread_.start([this](const std::stop_token& stop) {
    for (; const std::optional<Entrant> entrant = waiting_.pop(); --unfinished_) {
      if (entrant->number != opponent_.number) rate(*entrant, stop);
    }
  });
}

void Rater::submit(Entrant entrant) {
  ++unfinished_;
  waiting_.push(std::move(entrant));
}

void Rater::finish() {
  waiting_.close();
  thread_.join();
}

Rating Rater::newest() const {
  thread_.check();
  const std::scoped_lock lock(mutex_);
  return rating_;
}

void Rater::rate(const Entrant& entrant, const std::stop_token& stop) {
  const auto player = [&](const Entrant& side) {
    return NetPlayer{
        {&backend_, side.net, native::codec(), {}}, recipe_.selfplay.search, recipe_.rating_visits};
  };
  const auto abandoned = [&] { return stop.stop_requested() || interrupted(); };
  const MatchConfig config{.size = recipe_.selfplay.size,
                           .rules = recipe_.selfplay.rules,
                           .games = recipe_.rating_games,
                           .threads = entrant.threads,
                           .seed = derive_seed(~recipe_.seed, entrant.number),
                           .should_stop = abandoned};
  const GameTally tally = play_match(player(entrant), player(opponent_), config, {});
  if (abandoned()) return;

  const EloEstimate gain = estimate_elo(tally);
  const Rating rating{rating_.elo + gain.elo, std::hypot(rating_.error, gain.error)};
  directory_.set_rating(entrant.number, rating);
  opponent_ = entrant;
  const std::scoped_lock lock(mutex_);
  rating_ = rating;
}

}  // namespace kiai
