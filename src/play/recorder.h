// A thread that commits finished games to a run directory, a chunk at a time.
#pragma once

#include <functional>

#include "base/channel.h"
#include "base/thread_group.h"
#include "data/run_directory.h"

namespace kiai {

class Recorder {
 public:
  // A chunk ends once it has `chunk_rows` rows, or when `games` closes. `on_commit` runs on the
  // recorder's thread, and sees only games that are already safe on disk.
  Recorder(RunDirectory& directory, Channel<GameRecord>& games, std::int64_t chunk_rows,
           std::string settings, std::function<void(const Chunk&)> on_commit);
  // Closes the channel, and commits what is left in it if it can.
  ~Recorder();

  // Throws if a commit has failed.
  void check() const { thread_.check(); }

  // Waits until the channel is closed and everything in it is committed.
  void join() { thread_.join(); }

 private:
  Channel<GameRecord>& games_;
  ThreadGroup thread_;
};

}  // namespace kiai
