// A thread that commits finished games to a run directory, a chunk at a time.
#pragma once

#include <functional>

#include "base/threads/channel.h"
#include "base/threads/thread_group.h"
#include "data/run/run_directory.h"

namespace kiai::selfplay {

class Recorder {
 public:
  // A chunk ends once it has `chunk_rows` rows, or when `games` closes. `on_commit` runs on the
  // recorder's thread, and sees only games that are already safe on disk.
  Recorder(data::RunDirectory& directory, Channel<data::GameRecord>& games, std::int64_t chunk_rows,
           std::string settings, std::function<void(const data::Chunk&)> on_commit);
  // Closes the channel, and commits what is left in it if it can.
  ~Recorder();

  // Throws if a commit has failed.
  void check() const { thread_.check(); }

  // Waits until the channel is closed and everything in it is committed.
  void join() { thread_.join(); }

 private:
  Channel<data::GameRecord>& games_;
  ThreadGroup thread_;
};

}  // namespace kiai::selfplay
