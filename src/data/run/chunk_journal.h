// The games of a chunk that is not committed yet, kept where a kill cannot lose them. The journal's
// pieces are those of the chunk before compression, so it knows its own place in the run. Opening
// the run directory commits it. One thread at a time may use it.
#pragma once

#include "base/io/open_folder.h"
#include "data/games/chunk.h"

namespace kiai::data {

class ChunkJournal {
 public:
  // Creates an empty file. Throws if there is one.
  ChunkJournal(const OpenFolder& folder, Path name);
  ChunkJournal(const ChunkJournal&) = delete;
  ChunkJournal& operator=(const ChunkJournal&) = delete;
  // Deletes the file, unless it holds games.
  ~ChunkJournal();

  // To be called after each game that `chunk` gains.
  void add_last_game(const Chunk& chunk);
  // Whether the chunk must end, to stay within the size of any chunk.
  bool is_full() const { return bytes_ >= kMaxChunkBytes / 2; }
  // Once the chunk is committed.
  void clear();

 private:
  void create();
  void remove();

  const OpenFolder& folder_;
  const Path name_;
  Descriptor file_;
  std::size_t bytes_ = 0;
};

struct JournaledChunk {
  Chunk chunk;  // Perhaps without games.
  bool is_damaged = false;
};

// Reads the games up to any cut or damage. Throws if they are of a format that it does not know.
JournaledChunk read_chunk_journal(const Path& file);

}  // namespace kiai::data
