#include "train/players/repeatable_round.h"

#include <algorithm>
#include <mutex>
#include <utility>

#include "base/os/system.h"
#include "base/threads/thread_group.h"
#include "selfplay/selfplay.h"

namespace kiai::train {
namespace {

// A game and then its forks, each of which needs the one before.
using GameSeries = std::vector<data::GameRecord>;

go::BoardSize draw_board(const selfplay::SelfPlayParams& params, Random& random) {
  const std::vector<selfplay::BoardShare> boards = params.mix.with(params.size);
  std::vector<float> shares;
  shares.reserve(boards.size());
  for (const selfplay::BoardShare& board : boards)
    shares.push_back(static_cast<float>(board.share));
  return boards[random.weighted(shares)].size;
}

GameSeries play_series(const RepeatableRound& round, std::uint64_t number,
                       const std::stop_token& stop) {
  Random random(derive_seed(round.seed, number));
  selfplay::SelfPlayParams params = round.recipe.selfplay;
  const go::BoardSize size = draw_board(params, random);
  std::size_t length = 1;
  while (random.chance(params.start.fork_share)) ++length;
  params.start.fork_share = 1;  // The first game has none to branch off.

  const selfplay::SelfPlayer& player = round.player;
  const int capacity =
      selfplay::SelfPlayLayout::suited_to(round.backend.info(), size, player.simulations, 1).batch;
  const std::unique_ptr<backend::Batch> batch =
      backend::Model{&round.backend, player.net, player.codec}.make_batch(size, capacity, 1);
  selfplay::ResignThreshold resign_threshold(params.resign);
  selfplay::SelfPlayGame game(params, {size, &resign_threshold}, random.next());
  GameSeries series;
  for (game.advance(*batch, player, series); series.size() < length;
       game.advance(*batch, player, series)) {
    if (stop.stop_requested()) return {};
    batch->submit(player.net);
    batch->wait();
    round.evaluations += batch->size();
    batch->clear();
  }
  series.resize(length);
  if (round.teacher != nullptr && round.teacher->label(series, stop)) {
    for (const data::GameRecord& labelled : series) round.evaluations += labelled.row_count();
  }
  return series;
}

}  // namespace

std::vector<data::GameRecord> RepeatableRound::play(const std::stop_token& stop) const {
  std::mutex mutex;
  std::vector<GameSeries> by_number;
  std::int64_t finished = 0;
  std::int64_t rows = 0;
  // A guess, which only saves work: the last thread to finish a game goes on until it is true.
  const auto will_have_enough = [&] {
    return finished > 0 && rows * std::ssize(by_number) >= finished * recipe.round_rows;
  };
  ThreadGroup threads;
  for (int i = 0; i < recipe.threads; ++i) {
    threads.start([&](const std::stop_token& failure) {
      lower_thread_priority();
      std::unique_lock lock(mutex);
      while (!will_have_enough() && !stop.stop_requested() && !failure.stop_requested()) {
        const std::size_t number = by_number.size();
        by_number.emplace_back();
        lock.unlock();
        GameSeries series = play_series(*this, number, stop);
        lock.lock();
        ++finished;
        for (const data::GameRecord& game : series) rows += game.round_share();
        by_number[number] = std::move(series);
      }
    });
  }
  threads.join();
  if (stop.stop_requested()) return {};

  std::vector<data::GameRecord> games;
  std::int64_t wanted = recipe.round_rows;
  for (GameSeries& series : by_number) {
    for (data::GameRecord& game : series) {
      if (wanted <= 0) return games;
      wanted -= game.round_share();
      games.push_back(std::move(game));
    }
  }
  return games;
}

}  // namespace kiai::train
