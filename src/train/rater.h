// Rates some of a run's nets on a thread of its own, each by a match against the one rated before.
// Ratings are thus sums of differences from the first net, and so are their errors.
#pragma once

#include <atomic>
#include <mutex>

#include "base/channel.h"
#include "base/thread_group.h"
#include "data/run_directory.h"
#include "train/recipe.h"

namespace kiai {

class Rater {
 public:
  struct Entrant {
    std::int64_t number;
    NetHandle net;
    int threads = 1;  // For its match.
  };

  // Starts from the newest rated net on disk. If there is none, `current` takes `known` as its
  // rating.
  Rater(RunDirectory& directory, Backend& backend, const Recipe& recipe, Entrant current,
        Rating known);
  // Abandons the match in progress.
  ~Rater() { waiting_.close(); }

  bool is_idle() const { return unfinished_ == 0; }
  void submit(Entrant entrant);

  // Waits for the matches submitted, unless the user interrupts.
  void finish();

  // Throws if a match has failed.
  Rating newest() const;

 private:
  void rate(const Entrant& entrant, const std::stop_token& stop);

  RunDirectory& directory_;
  Backend& backend_;
  const Recipe& recipe_;
  Entrant opponent_;
  bool has_warned_ = false;
  mutable std::mutex mutex_;
  Rating rating_;  // The opponent's.
  std::atomic<int> unfinished_ = 0;
  Channel<Entrant> waiting_{2};
  ThreadGroup thread_;
};

}  // namespace kiai
