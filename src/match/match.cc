#include "match/match.h"

#include <algorithm>
#include <vector>

#include "base/numeric.h"
#include "base/threads/thread_group.h"
#include "match/gtp_client.h"
#include "match/referee.h"
#include "search/adapter.h"

namespace kiai::match {
namespace {

constexpr int kGamesPerGpuThread = 64;

// One player's part of a thread. A net's seats share a batch; an engine needs none.
class Side {
 public:
  Side(const Player& player, const MatchConfig& config, int games)
      : player_(player), config_(config), net_(std::get_if<NetPlayer>(&player)) {
    if (net_ == nullptr) return;
    leaves_ = search::leaves_in_flight(net_->model.backend->info(), net_->visits);
    batch_ = net_->model.make_batch(config.size, games * leaves_);
  }

  std::unique_ptr<Seat> make_seat() {
    return batch_ ? make_net_seat(*net_, config_, *batch_, leaves_)
                  : make_gtp_seat(std::get<GtpPlayer>(player_), config_);
  }

  void submit() {
    if (batch_) batch_->submit(net_->model.net);
  }

  // The outputs stay readable while the seats fill the batch again.
  void collect() {
    if (!batch_) return;
    batch_->wait();
    batch_->clear();
  }

 private:
  const Player& player_;
  const MatchConfig& config_;
  const NetPlayer* net_;
  int leaves_ = 0;
  std::unique_ptr<backend::Batch> batch_;
};

struct Table {
  Referee referee;
  std::optional<Fixture> fixture;  // Empty once there is nothing left to play.
};

int games_in_flight(const Player& first, const Player& second) {
  const auto* one = std::get_if<NetPlayer>(&first);
  const auto* other = std::get_if<NetPlayer>(&second);
  if (one == nullptr || other == nullptr) return 1;
  const bool has_gpu = one->model.backend->info().is_gpu || other->model.backend->info().is_gpu;
  return has_gpu ? kGamesPerGpuThread : 1;
}

void advance(Table& table, Schedule& schedule) {
  if (!table.fixture) return;
  std::optional<MatchGame> finished = table.referee.advance();
  if (!finished) return;
  table.fixture = schedule.record(*table.fixture, std::move(*finished));
  if (table.fixture) table.referee.start(*table.fixture);
}

void play_games(const Player& first, const Player& second, const MatchConfig& config,
                Schedule& schedule, const std::stop_token& stop) {
  const int games =
      std::min(games_in_flight(first, second), ceil_div(config.games, config.threads));
  std::array sides{Side(first, config, games), Side(second, config, games)};
  std::vector<Table> tables;
  while (std::ssize(tables) < games) {
    const std::optional<Fixture> fixture = schedule.next();
    if (!fixture) break;
    tables.push_back({Referee(config, sides[0].make_seat(), sides[1].make_seat()), fixture});
    tables.back().referee.start(*fixture);
  }

  const auto is_playing = [](const Table& table) { return table.fixture.has_value(); };
  while (std::ranges::any_of(tables, is_playing)) {
    if (stop.stop_requested() || schedule.is_called_off()) return;
    if (config.should_stop && config.should_stop()) return;
    for (Table& table : tables) advance(table, schedule);
    for (Side& side : sides) side.submit();
    for (Side& side : sides) side.collect();
  }
}

}  // namespace

GameTally play_match(const Player& first, const Player& second, const MatchConfig& config,
                     const GameObserver& on_game) {
  Schedule schedule(config, on_game);
  ThreadGroup threads;
  for (int i = 0; i < std::min(config.threads, config.games); ++i) {
    threads.start([&](const std::stop_token& stop) {
      try {
        play_games(first, second, config, schedule, stop);
      } catch (const WaitInterrupted&) {
        return;  // The games that have finished still count.
      }
    });
  }
  threads.join();
  return schedule.tally();
}

}  // namespace kiai::match
