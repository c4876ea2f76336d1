#include "train/loop/outside_games.h"

#include <fmt/format.h>

#include "base/error.h"
#include "base/log.h"
#include "data/games/chunk_folder.h"
#include "go/notation.h"

namespace kiai::train {

void expand_outside_games(const ReplayParams& params, std::span<const go::BoardSize> sizes,
                          Expander expander, const IntakeSink& sink) {
  std::int64_t rows = 0;
  std::size_t left_out = 0;
  for (const Path& folder : params.outside_folders()) {
    ++expander.source;
    for (const Path& file : data::list_chunk_files(folder)) {
      try {
        data::Chunk chunk = data::decode_chunk(read_file(file, data::kMaxChunkBytes));
        left_out += std::erase_if(chunk.games, [&](const data::GameRecord& game) {
          return std::ranges::count(sizes, game.size) == 0;
        });
        rows += chunk.row_count();
        if (!expander.expand(chunk, sink)) return;
      } catch (const Error& error) {
        throw Error(fmt::format("cannot train on {}: {}. Make it again, or move it away",
                                file.string(), error.what()));
      }
    }
  }
  if (rows == 0) {
    throw UsageError(
        fmt::format("{} holds no training row on {}; train on its games' board, in a new directory",
                    params.outside, go::format_board_size(sizes.front())));
  }
  const std::int64_t room =
      params.outside_share > 0 ? params.window_rows : params.rows_kept_of(rows);
  log_line(
      fmt::format("Read {} outside rows, and left out {} games on other boards.{}", rows, left_out,
                  rows > room ? fmt::format(" The memory may keep only {} of them.", room) : ""));
}

}  // namespace kiai::train
