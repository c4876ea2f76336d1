// A plain folder of chunks, with no index: games from outside a run.
#pragma once

#include <string>
#include <vector>

#include "data/games/chunk.h"
#include "data/games/numbered_files.h"

namespace kiai::data {

// The chunks of a folder or of a run directory, by name; or the one chunk that `path` names.
// Throws if there are none.
std::vector<Path> list_chunk_files(const Path& path);

// Adds chunks beside those that the folder has.
class ChunkWriter {
 public:
  // `settings` say, as TOML, where the games come from.
  ChunkWriter(const Path& folder, std::string settings);

  void add(GameRecord game);
  // Writes the games that are still in memory.
  void flush();

  std::int64_t games() const { return chunk_.first_game + std::ssize(chunk_.games); }
  std::int64_t rows() const { return chunk_.first_row + pending_rows_; }

 private:
  NumberedFiles files_;
  Chunk chunk_;
  std::int64_t pending_rows_ = 0;
};

}  // namespace kiai::data
