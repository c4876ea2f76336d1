// Decides which of a run's nets plays its games. A new net must first beat the champion, in a match
// on a thread of its own; nets that come meanwhile are passed over.
#pragma once

#include <atomic>
#include <mutex>

#include "base/channel.h"
#include "base/thread_group.h"
#include "play/gate_params.h"
#include "play/match.h"
#include "play/selfplay_game.h"

namespace kiai {

struct Contender {
  std::int64_t number = 0;
  SelfPlayer player;
};

class Gate {
 public:
  // Plays the match of `first` against `second`, until the observer or the token ends it.
  using Match = std::function<GameTally(const Contender& first, const Contender& second, int games,
                                        const GameObserver&, const std::stop_token&)>;

  Gate(const GateParams& params, Contender champion, Match match);
  // Abandons the match in progress.
  ~Gate() { waiting_.close(); }

  void offer(Contender contender);
  // Throws if a match has failed.
  Contender champion() const;

 private:
  void crown(Contender contender);

  GateParams params_;
  mutable std::mutex mutex_;
  Contender champion_;
  std::atomic<bool> is_busy_ = false;
  Channel<Contender> waiting_{1};
  ThreadGroup thread_;
};

}  // namespace kiai
