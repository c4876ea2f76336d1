// Who plays a run's games and rates its nets: this machine, or a host's workers.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "backend/model.h"
#include "base/stopwatch.h"
#include "train/checkpoint/checkpoint.h"
#include "train/loop/game_rows.h"

namespace kiai::train {

// Makes a player of one of the run's net files, on that back end if it can. Any thread may call it.
using NetLoader = std::function<backend::Model(backend::Backend&, const std::string& net_file)>;

inline backend::Model load_op_list(backend::Backend& backend, const std::string& net_file) {
  return backend::Model::load(backend, net::decode_net(net_file));
}

// The trainer's thread calls all of these. `progress` runs from 0 to 1 over the run.
class Players {
 public:
  virtual ~Players() = default;

  // Whether it also supplies the stored games that the trainer has not yet taken in.
  virtual bool supplies_backlog() const { return false; }
  // From here on there are games, which follow those that `run` has taken in.
  virtual void start(const RunState& run, double progress) = 0;
  // Empty after `timeout`. Throws if a thread has failed.
  virtual std::optional<GameRows> next(Seconds timeout, double progress) = 0;
  // Every finished game is then committed.
  virtual void stop() = 0;

  // The next checkpoint is not committed until this returns.
  virtual void before_publishing() {}
  // Of a checkpoint that has just been committed.
  virtual void adopt(const Checkpoint& published, double progress) = 0;
  // Sets the rating, the evaluations and the champion.
  virtual void report(RunState& run) = 0;
  // A few words on how the newest rated net compares with a built-in one, if it is near.
  virtual std::string comparison() const = 0;
  // Whether the run was changed from outside, so that training has to stop and start again.
  virtual bool needs_restart() const { return false; }
  // Waits for the last net's rating, unless training was cut short.
  virtual void finish() = 0;
};

}  // namespace kiai::train
