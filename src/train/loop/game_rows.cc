#include "train/loop/game_rows.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <limits>
#include <utility>

#include "base/error.h"
#include "base/log.h"
#include "base/threads/thread_group.h"
#include "data/games/chunk_folder.h"
#include "go/notation.h"

namespace kiai::train {
namespace {

data::GroupId group_of(const data::GameRecord& game, const Expander& expander) {
  if (expander.grouping == Grouping::kSize) return game.size.width << 8 | game.size.height;
  if (expander.grouping == Grouping::kSource || game.nets.empty()) return expander.source;
  return ByteReader(bytes_of<std::uint8_t>(game.nets.front().net)).read<data::GroupId>();
}

// An extended net's ladders and areas take so long that one thread could not feed a GPU.
GameRows rows_of(std::span<const data::GameRecord> games, const Expander& expander) {
  struct Place {
    const data::GameRecord* game;
    std::ptrdiff_t part;
    std::int64_t first_row;
  };
  GameRows game_rows;
  std::vector<Place> places;
  for (const data::GameRecord& game : games) {
    // A checkpoint from before the net was extended may lie beside games under other rules.
    if (game.row_count() == 0 || !expander.layout.takes(game)) continue;
    if (game.labels) game_rows.is_taught = true;
    auto part = std::ranges::find(game_rows.parts, game.size,
                                  [](const GameRows::Part& one) { return one.rows.size; });
    if (part == game_rows.parts.end()) {
      part = game_rows.parts.insert(part, {{.size = game.size, .layout = expander.layout}});
    }
    places.push_back({&game, part - game_rows.parts.begin(), std::ssize(part->groups)});
    part->groups.insert(part->groups.end(), game.row_count(), group_of(game, expander));
  }
  for (GameRows::Part& part : game_rows.parts) part.rows.resize(std::ssize(part.groups));

  std::atomic<std::size_t> next = 0;
  const auto write_games = [&](const std::stop_token& /*stop*/) {
    for (std::size_t i = next++; i < places.size(); i = next++) {
      game_rows.parts[places[i].part].rows.write(*places[i].game, places[i].first_row);
    }
  };
  ThreadGroup helpers;
  for (int i = 1; i < expander.threads; ++i) helpers.start(write_games);
  write_games({});
  helpers.join();
  return game_rows;
}

}  // namespace

std::int64_t GameRows::count() const {
  std::int64_t rows = 0;
  for (const Part& part : parts) rows += part.rows.count();
  return rows;
}

bool Expander::expand(const data::Chunk& chunk, data::RowRange games,
                      const GameRowsSink& sink) const {
  // These count within the chunk.
  const std::int64_t end = std::min(games.end - chunk.first_game, std::ssize(chunk.games));
  std::int64_t first = 0;
  std::int64_t rows_before = chunk.first_row;
  for (; first < std::min(games.begin - chunk.first_game, end); ++first) {
    rows_before += chunk.games[first].row_count();
  }
  std::int64_t rows_after = rows_before;
  for (std::int64_t after = first + 1; after <= end; ++after) {
    rows_after += chunk.games[after - 1].row_count();
    if (rows_after - rows_before < piece_rows && after < end) continue;
    GameRows piece = rows_of(std::span(chunk.games).subspan(first, after - first), *this);
    piece.games_after = chunk.first_game + after;
    piece.rows_after = rows_after;
    if (!sink(std::move(piece))) return false;
    first = after;
    rows_before = rows_after;
  }
  return true;
}

bool Expander::expand(const data::Chunk& chunk, const GameRowsSink& sink) const {
  return expand(chunk, {0, std::numeric_limits<std::int64_t>::max()}, sink);
}

void Expander::expand(const data::RunDirectory& directory, data::RowRange games,
                      const GameRowsSink& sink) const {
  if (games.size() <= 0) return;
  for (const data::ChunkEntry& entry : directory.chunks()) {
    if (entry.first_game + entry.games <= games.begin || entry.first_game >= games.end) continue;
    if (!expand(directory.read_chunk(entry), games, sink)) return;
  }
}

std::optional<data::ChunkEntry> first_chunk_for(const data::RunDirectory& directory,
                                                std::int64_t end, std::int64_t rows) {
  const std::vector<data::ChunkEntry> chunks = directory.chunks();
  std::optional<data::ChunkEntry> first;
  for (auto chunk = chunks.rbegin(); chunk != chunks.rend() && rows > 0; ++chunk) {
    if (chunk->first_game >= end) continue;
    first = *chunk;
    if (chunk->first_game + chunk->games <= end) rows -= chunk->rows;
  }
  return first;
}

void expand_outside_games(const ReplayParams& params, std::span<const go::BoardSize> sizes,
                          Expander expander, const GameRowsSink& sink) {
  std::int64_t rows = 0;
  std::size_t left_out = 0;
  for (const Path& folder : params.outside_folders()) {
    ++expander.source;
    for (const Path& file : data::list_chunk_files(folder)) {
      try {
        data::Chunk chunk = data::decode_chunk(read_file(file, data::kMaxChunkBytes));
        left_out += std::erase_if(chunk.games, [&](const data::GameRecord& game) {
          return std::ranges::count(sizes, game.size) == 0 || !expander.layout.takes(game);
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
  log_line(fmt::format(
      "Read {} outside rows, and left out {} games on other boards or under other rules.{}", rows,
      left_out,
      rows > room ? fmt::format(" The replay memory may keep only {} of them.", room) : ""));
}

}  // namespace kiai::train
