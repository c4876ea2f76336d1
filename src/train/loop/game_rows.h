// How games become the rows that the trainer takes in.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "data/replay/replay_memory.h"
#include "data/replay/rows.h"
#include "data/run/run_directory.h"
#include "train/recipe/replay_params.h"

namespace kiai::train {

// The rows of consecutive games.
struct GameRows {
  // Those on one board.
  struct Part {
    data::Rows rows;
    std::vector<data::GroupId> groups;  // Of each row.
  };

  std::vector<Part> parts;
  std::int64_t games_after = 0;  // The run's totals up to and including these games.
  std::int64_t rows_after = 0;
  bool is_overdue = false;  // Too many games wait behind these to train on them now.
  bool is_taught = false;   // A teacher has labelled some of them.

  std::int64_t count() const;
};

// Returns false to stop.
using GameRowsSink = std::function<bool(GameRows)>;

// Expands stored games into rows.
struct Expander {
  data::RowLayout layout;
  std::int64_t piece_rows = 1;
  Grouping grouping = Grouping::kSize;
  int threads = 1;
  int source = 0;  // 0 is the run itself.

  // Hands over those of `chunk`'s games whose numbers lie in `games`, in pieces that end with the
  // game that reaches `piece_rows`. False if the sink said stop.
  bool expand(const data::Chunk& chunk, data::RowRange games, const GameRowsSink& sink) const;
  bool expand(const data::Chunk& chunk, const GameRowsSink& sink) const;
  // The same for every stored chunk.
  void expand(const data::RunDirectory& directory, data::RowRange games,
              const GameRowsSink& sink) const;
};

// The oldest chunk needed for `rows` stored rows before game number `end`, if there is any.
std::optional<data::ChunkEntry> first_chunk_for(const data::RunDirectory& directory,
                                                std::int64_t end, std::int64_t rows);

// Hands over the rows of the outside games, which the run did not play itself, on these boards
// and under rules that the net knows.
// Throws with the file's name if one is damaged, and if no game is of use.
void expand_outside_games(const ReplayParams& params, std::span<const go::BoardSize> sizes,
                          Expander expander, const GameRowsSink& sink);

}  // namespace kiai::train
