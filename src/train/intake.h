// How games become the rows that the trainer takes in.
#pragma once

#include <cstdint>
#include <functional>

#include "data/memory.h"
#include "data/rows.h"
#include "data/run_directory.h"
#include "train/replay_params.h"

namespace kiai {

// The rows of consecutive games.
struct Intake {
  // Those on one board.
  struct Part {
    Rows rows;
    std::vector<GroupId> groups;  // Of each row.
  };

  std::vector<Part> parts;
  std::int64_t games_after = 0;  // The run's totals up to and including these games.
  std::int64_t rows_after = 0;
  bool is_overdue = false;  // Too many games wait behind these to train on them now.

  std::int64_t count() const;
};

// Returns false to stop.
using IntakeSink = std::function<bool(Intake)>;

struct Expander {
  std::shared_ptr<const Codec> codec = native::codec();
  std::int64_t piece_rows = 1;
  Grouping grouping = Grouping::kSize;
  int source = 0;  // 0 is the run itself.

  // Hands over those of `chunk`'s games whose numbers lie in `games`, in pieces that end with the
  // game that reaches `piece_rows`. False if the sink said stop.
  bool expand(const Chunk& chunk, RowRange games, const IntakeSink& sink) const;
  bool expand(const Chunk& chunk, const IntakeSink& sink) const;
  // The same for every stored chunk.
  void expand(const RunDirectory& directory, RowRange games, const IntakeSink& sink) const;
};

// The oldest chunk needed for `rows` stored rows before game number `end`, if there is any.
std::optional<ChunkEntry> first_chunk_for(const RunDirectory& directory, std::int64_t end,
                                          std::int64_t rows);

}  // namespace kiai
