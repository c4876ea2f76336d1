#include "train/rater.h"

#include <cmath>
#include <utility>

#include "base/log.h"
#include "base/system.h"
#include "net/net_file.h"
#include "train/advice.h"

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
  const auto abandoned = [&] { return stop.stop_requested() || interrupted(); };
  MatchConfig config = recipe_.match_config(recipe_.rating_games);
  config.threads = entrant.threads;
  config.seed = derive_seed(~recipe_.seed, entrant.number);
  config.should_stop = abandoned;
  const GameTally tally = play_match(recipe_.match_player(backend_, entrant.net),
                                     recipe_.match_player(backend_, opponent_.net), config, {});
  if (abandoned()) return;

  const EloEstimate gain = estimate_elo(tally);
  const Rating rating{rating_.elo + gain.elo, std::hypot(rating_.error, gain.error)};
  directory_.set_rating(entrant.number, rating);
  if (const std::string warning = warning_about_stalling(directory_.nets());
      !warning.empty() && !std::exchange(has_warned_, true)) {
    log_line(warning);
  }
  opponent_ = entrant;
  const std::scoped_lock lock(mutex_);
  rating_ = rating;
}

}  // namespace kiai
