#include "match/match.h"

#include <algorithm>
#include <vector>

#include "base/numeric.h"
#include "base/threads/thread_group.h"
#include "match/gtp_client.h"
#include "match/referee.h"
#include "play/batch_loop.h"
#include "search/adapter.h"

namespace kiai::match {
namespace {

constexpr int kGamesPerGpuThread = 64;

using MakePlayer = std::function<std::unique_ptr<GamePlayer>()>;

// For one thread's games. A net's players share a batch of `loop`; an engine needs none.
MakePlayer player_factory(const Player& player, const MatchConfig& config, int games,
                          play::BatchLoop& loop) {
  const auto* net = std::get_if<NetPlayer>(&player);
  if (net == nullptr) return [&] { return make_gtp_player(std::get<GtpPlayer>(player), config); };
  const int leaves = search::leaves_in_flight(net->model.backend->info(), net->visits);
  backend::Batch& batch = loop.add_batch(net->model, config.size, games * leaves);
  return [net, leaves, &config, &batch] { return make_net_player(*net, config, batch, leaves); };
}

struct RunningGame {
  Referee referee;
  std::optional<Attempt> attempt;  // Empty once there is nothing left to play.

  // Goes on to the queue's next game when this one ends. False once there is none.
  bool advance(GameQueue& queue) {
    if (!attempt) return false;
    if (std::optional<MatchGame> finished = referee.advance()) {
      attempt = queue.record(*attempt, std::move(*finished));
      if (attempt) referee.start(*attempt);
    }
    return attempt.has_value();
  }
};

int games_in_flight(const Player& first, const Player& second) {
  const auto* one = std::get_if<NetPlayer>(&first);
  const auto* other = std::get_if<NetPlayer>(&second);
  if (one == nullptr || other == nullptr) return 1;
  const bool has_gpu = one->model.backend->info().is_gpu || other->model.backend->info().is_gpu;
  return has_gpu ? kGamesPerGpuThread : 1;
}

void play_games(const Player& first, const Player& second, const MatchConfig& config,
                GameQueue& queue, const std::stop_token& stop) {
  const int count =
      std::min(games_in_flight(first, second), ceil_div(config.games, config.threads));
  play::BatchLoop loop;
  const MakePlayer make_first = player_factory(first, config, count, loop);
  const MakePlayer make_second = player_factory(second, config, count, loop);
  std::vector<RunningGame> games;
  while (std::ssize(games) < count) {
    const std::optional<Attempt> attempt = queue.next();
    if (!attempt) break;
    games.push_back({Referee(config, make_first(), make_second()), attempt});
    games.back().referee.start(*attempt);
  }

  const auto goes_on = [&] {
    return !stop.stop_requested() && !queue.is_called_off() &&
           !(config.should_stop && config.should_stop());
  };
  loop.run(games, [&](RunningGame& game) { return game.advance(queue); }, goes_on);
}

}  // namespace

GameTally play_match(const Player& first, const Player& second, const MatchConfig& config,
                     const GameObserver& on_game) {
  GameQueue queue(config, on_game);
  ThreadGroup threads;
  for (int i = 0; i < std::min(config.threads, config.games); ++i) {
    threads.start([&](const std::stop_token& stop) {
      try {
        play_games(first, second, config, queue, stop);
      } catch (const WaitInterrupted&) {
        return;  // The games that have finished still count.
      }
    });
  }
  threads.join();
  return queue.tally();
}

}  // namespace kiai::match
