// How games become the rows that the trainer takes in.
#pragma once

#include <cstdint>
#include <functional>

#include "data/replay/memory.h"
#include "data/replay/rows.h"
#include "data/run/run_directory.h"
#include "train/recipe/replay_params.h"

namespace kiai::train {

// The rows of consecutive games.
struct Intake {
  // Those on one board.
  struct Part {
    data::Rows rows;
    std::vector<data::GroupId> groups;  // Of each row.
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
  std::shared_ptr<const net::Codec> codec = net::native::codec();
  std::int64_t piece_rows = 1;
  Grouping grouping = Grouping::kSize;
  int source = 0;  // 0 is the run itself.

  // Hands over those of `chunk`'s games whose numbers lie in `games`, in pieces that end with the
  // game that reaches `piece_rows`. False if the sink said stop.
  bool expand(const data::Chunk& chunk, data::RowRange games, const IntakeSink& sink) const;
  bool expand(const data::Chunk& chunk, const IntakeSink& sink) const;
  // The same for every stored chunk.
  void expand(const data::RunDirectory& directory, data::RowRange games,
              const IntakeSink& sink) const;
};

// The oldest chunk needed for `rows` stored rows before game number `end`, if there is any.
std::optional<data::ChunkEntry> first_chunk_for(const data::RunDirectory& directory,
                                                std::int64_t end, std::int64_t rows);

}  // namespace kiai::train
