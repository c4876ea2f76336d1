// Commits finished games to a run directory, a chunk at a time, on two threads. One puts each game
// in a journal as it arrives, so that a kill does not lose it. The other commits a full chunk and
// hands it on, while the first fills the next. Only games that still wait in the channel are lost
// with the process, so the channel should be short.
#pragma once

#include <deque>
#include <functional>

#include "base/threads/channel.h"
#include "base/threads/thread_group.h"
#include "data/run/chunk_journal.h"
#include "data/run/run_directory.h"

namespace kiai::selfplay {

class Recorder {
 public:
  // A chunk ends once it has `chunk_rows` rows, or when `games` closes. `on_commit` runs on one of
  // the recorder's threads, and sees only games that are already safe on disk. While it waits, the
  // recorder takes one more chunk of games. Nothing else may add games to `directory` meanwhile.
  Recorder(data::RunDirectory& directory, Channel<data::GameRecord>& games, std::int64_t chunk_rows,
           std::string settings, std::function<void(const data::Chunk&)> on_commit);
  // Closes the channel, and commits what is left in it if it can.
  ~Recorder();

  // Throws if a write has failed.
  void check() const { threads_.check(); }

  // Waits until the channel is closed and everything in it is committed.
  void join() { threads_.join(); }

 private:
  struct FullChunk {
    data::Chunk chunk;
    data::ChunkJournal* journal;
  };

  void start(std::function<void()> work);
  void close_channels();
  void receive(data::Chunk heading, std::int64_t chunk_rows);
  void fill(data::Chunk& chunk, data::ChunkJournal& journal, std::int64_t rows);
  void commit(const std::function<void(const data::Chunk&)>& on_commit);

  data::RunDirectory& directory_;
  Channel<data::GameRecord>& games_;
  std::deque<data::ChunkJournal> journals_;
  // Each journal goes round these two, and belongs to the thread that last took it.
  Channel<data::ChunkJournal*> free_{data::RunDirectory::kJournalNames.size()};
  Channel<FullChunk> full_{data::RunDirectory::kJournalNames.size()};
  ThreadGroup threads_;
};

}  // namespace kiai::selfplay
