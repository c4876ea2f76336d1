#include "train/loop/intake.h"

#include <limits>
#include <utility>

namespace kiai::train {
namespace {

data::GroupId group_of(const data::GameRecord& game, const Expander& expander) {
  if (expander.grouping == Grouping::kSize) return game.size.width << 8 | game.size.height;
  if (expander.grouping == Grouping::kSource || game.nets.empty()) return expander.source;
  return ByteReader(bytes_of<std::uint8_t>(game.nets.front().net)).read<data::GroupId>();
}

void add_game(Intake& intake, const data::GameRecord& game, const Expander& expander) {
  if (game.row_count() == 0) return;
  auto part = std::ranges::find(intake.parts, game.size,
                                [](const Intake::Part& one) { return one.rows.size; });
  if (part == intake.parts.end()) {
    part = intake.parts.insert(part, {{.size = game.size, .codec = expander.codec}});
    part->rows.reserve(expander.piece_rows + 2 * game.size.area());
  }
  part->rows.append(game);
  part->groups.resize(part->rows.count(), group_of(game, expander));
}

}  // namespace

std::int64_t Intake::count() const {
  std::int64_t rows = 0;
  for (const Part& part : parts) rows += part.rows.count();
  return rows;
}

bool Expander::expand(const data::Chunk& chunk, data::RowRange games,
                      const IntakeSink& sink) const {
  const std::int64_t end = std::min(games.end, chunk.first_game + std::ssize(chunk.games));
  Intake intake;
  std::int64_t rows_after = chunk.first_row;
  for (std::int64_t number = chunk.first_game; number < end; ++number) {
    const data::GameRecord& game = chunk.games[number - chunk.first_game];
    rows_after += game.row_count();
    if (number < games.begin) continue;
    add_game(intake, game, *this);
    if (intake.count() < piece_rows && number + 1 < end) continue;
    if (!sink({std::exchange(intake.parts, {}), number + 1, rows_after})) return false;
  }
  return true;
}

bool Expander::expand(const data::Chunk& chunk, const IntakeSink& sink) const {
  return expand(chunk, {0, std::numeric_limits<std::int64_t>::max()}, sink);
}

void Expander::expand(const data::RunDirectory& directory, data::RowRange games,
                      const IntakeSink& sink) const {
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

}  // namespace kiai::train
