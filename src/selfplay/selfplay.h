// Self-play on many threads. Each thread owns its games, and on a GPU splits them between two
// batches: while one is on the device, it searches the games of the other. Threads share only
// the current player, the threshold for resigning, the books, any teacher, each board's progress
// and the channel of finished games.
#pragma once

#include <atomic>
#include <deque>
#include <mutex>

#include "base/threads/channel.h"
#include "base/threads/thread_group.h"
#include "selfplay/game.h"
#include "selfplay/teacher.h"

namespace kiai::selfplay {

struct SelfPlayLayout {
  int threads = 1;
  int batches = 1;          // For each thread.
  int games_per_batch = 4;  // Of each board size.
  int batch = 32;
  // Rarer board sizes have fewer games under way, so that they finish as soon as the others. Only
  // some groups of games have the smaller ones, so that their batches are still full.
  bool thins_rare_boards = false;
  double duty = 1;  // The share of the time that each thread works.

  // With `threads` threads, and the rest to suit the back end and the mean simulations a move.
  static SelfPlayLayout suited_to(const backend::BackendInfo& backend, go::BoardSize size,
                                  int simulations, int threads);

  int games_in_flight() const { return threads * batches * games_per_batch; }
  // How many games on each board one of the `threads * batches` groups of games has.
  std::vector<int> games_of_group(int number, std::span<const BoardShare> shares) const;
};

class SelfPlay {
 public:
  // Starts at once. While `games` is full, play waits. Its threads have a low priority.
  // Throws for contradictory settings, a book that cannot be read, or a size that the net lacks.
  // A `teacher` outlives it, and labels each game before that enters the channel.
  SelfPlay(backend::Backend& backend, const SelfPlayParams& params, const SelfPlayLayout& layout,
           SelfPlayer player, std::uint64_t seed, Channel<data::GameRecord>& games,
           Teacher* teacher = nullptr);
  // Closes the channel.
  ~SelfPlay();

  // Takes effect from each thread's next batch.
  void set_player(SelfPlayer player);

  // Positions that the back end has evaluated. There is no cache in between: the searches of
  // different games rarely meet, and a lookup costs about as much as an evaluation on a GPU.
  std::int64_t evaluations() const { return evaluations_; }

  // Safe from any thread.
  ResignSummary resignations() const { return resign_threshold_.summary(); }

  // Throws if a thread has failed.
  void check() const { threads_.check(); }

  // Drops the unfinished games, waits for the threads, and closes the channel, whose reader must
  // keep reading meanwhile.
  void stop();

 private:
  SelfPlayer player() const;
  void work(int thread, std::uint64_t seed, const std::stop_token& stop);

  backend::Backend& backend_;
  const SelfPlayParams params_;
  const SelfPlayLayout layout_;
  Channel<data::GameRecord>& games_;
  Teacher* const teacher_;
  mutable std::mutex mutex_;
  SelfPlayer player_;
  ResignThreshold resign_threshold_;
  std::deque<OpeningBook> books_;
  std::vector<BoardContext> boards_;           // In the order of params_.sizes().
  std::vector<std::atomic<double>> progress_;  // Likewise, in games.
  std::atomic<std::uint64_t> next_seed_;
  std::atomic<std::int64_t> evaluations_ = 0;
  ThreadGroup threads_;
};

}  // namespace kiai::selfplay
