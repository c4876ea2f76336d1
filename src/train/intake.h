// How committed games reach the trainer.
#pragma once

#include <cstdint>
#include <functional>

#include "data/replay.h"
#include "data/rows.h"
#include "data/run_directory.h"

namespace kiai {

// The rows of consecutive games.
struct Intake {
  Rows rows;
  std::int64_t games_after = 0;  // The run's totals up to and including these games.
  std::int64_t rows_after = 0;
};

// Returns false to stop.
using IntakeSink = std::function<bool(Intake)>;

// Hands over those of `chunk`'s games whose numbers lie in `games`, in pieces that end with the
// game that reaches `piece_rows`. False if the sink said stop.
bool expand_chunk(const Chunk& chunk, RowRange games, BoardSize size, std::int64_t piece_rows,
                  const IntakeSink& sink);

// The same for every stored chunk.
void expand_stored_games(const RunDirectory& directory, RowRange games, BoardSize size,
                         std::int64_t piece_rows, const IntakeSink& sink);

// The first game of the oldest chunk needed for `rows` stored rows before game number `end`.
std::int64_t first_game_for(const RunDirectory& directory, std::int64_t end, std::int64_t rows);

}  // namespace kiai
