#include "train/intake.h"

#include <utility>

namespace kiai {

bool expand_chunk(const Chunk& chunk, RowRange games, BoardSize size, std::int64_t piece_rows,
                  const IntakeSink& sink) {
  const std::int64_t end = std::min(games.end, chunk.first_game + std::ssize(chunk.games));
  Rows rows{size};
  std::int64_t rows_after = chunk.first_row;
  for (std::int64_t number = chunk.first_game; number < end; ++number) {
    const GameRecord& game = chunk.games[number - chunk.first_game];
    rows_after += game.row_count();
    if (number < games.begin) continue;
    if (rows.count() == 0) rows.reserve(piece_rows + 2 * size.area());
    rows.append(game);
    if (rows.count() < piece_rows && number + 1 < end) continue;
    if (!sink({std::exchange(rows, Rows{size}), number + 1, rows_after})) return false;
  }
  return true;
}

void expand_stored_games(const RunDirectory& directory, RowRange games, BoardSize size,
                         std::int64_t piece_rows, const IntakeSink& sink) {
  for (const ChunkEntry& entry : directory.chunks()) {
    if (entry.first_game + entry.games <= games.begin || entry.first_game >= games.end) continue;
    if (!expand_chunk(directory.read_chunk(entry), games, size, piece_rows, sink)) return;
  }
}

std::int64_t first_game_for(const RunDirectory& directory, std::int64_t end, std::int64_t rows) {
  const std::vector<ChunkEntry> chunks = directory.chunks();
  std::int64_t first = end;
  for (auto chunk = chunks.rbegin(); chunk != chunks.rend() && rows > 0; ++chunk) {
    if (chunk->first_game >= end) continue;
    first = chunk->first_game;
    if (chunk->first_game + chunk->games <= end) rows -= chunk->rows;
  }
  return first;
}

}  // namespace kiai
