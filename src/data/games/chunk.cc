#include "data/games/chunk.h"

#include <fmt/format.h>

#include <algorithm>

#include "data/compression.h"

namespace kiai::data {
namespace {

constexpr std::string_view kMagic = "kiaigame";
constexpr std::uint32_t kChunkVersion = GameRecord::kVersion;
constexpr std::uint32_t kOldestChunkVersion = GameRecord::kPlainVersion;

}  // namespace

std::int64_t Chunk::row_count() const {
  std::int64_t rows = 0;
  for (const GameRecord& game : games) rows += game.row_count();
  return rows;
}

std::string chunk_heading(const Chunk& chunk, int version) {
  std::string bytes(kMagic);
  append_bytes(bytes, static_cast<std::uint32_t>(version));
  append_bytes(bytes, chunk.first_game);
  append_bytes(bytes, chunk.first_row);
  append_bytes(bytes, static_cast<std::uint32_t>(chunk.settings.size()));
  return bytes + chunk.settings;
}

std::string encode_chunk(const Chunk& chunk) {
  // The oldest version that will do, so that older programs can read the games of most runs.
  int version = GameRecord::kPlainVersion;
  for (const GameRecord& game : chunk.games) version = std::max(version, game.least_version());
  std::string bytes = chunk_heading(chunk, version);
  for (const GameRecord& game : chunk.games) append_record(bytes, game, version);
  if (bytes.size() > kMaxChunkBytes) throw Error("a chunk is over 1 GiB; lower round-rows");
  return compress(bytes);
}

Chunk decode_chunk(std::string_view bytes) {
  return decode_plain_chunk(decompress(bytes, kMaxChunkBytes));
}

Chunk decode_plain_chunk(std::string_view plain) {
  ByteReader reader(plain);
  if (reader.take(kMagic.size()) != kMagic) throw Error("it is not a chunk of kiai games");
  const auto version = reader.read<std::uint32_t>();
  if (version > kChunkVersion) {
    throw Error(fmt::format("it has format version {}, and this kiai reads up to {}; upgrade kiai",
                            version, kChunkVersion));
  }
  if (version < kOldestChunkVersion) {
    throw Error(fmt::format("it has format version {}, which no release of kiai wrote", version));
  }
  Chunk chunk;
  chunk.first_game = reader.read<std::int64_t>();
  chunk.first_row = reader.read<std::int64_t>();
  chunk.settings = reader.take(reader.read<std::uint32_t>());
  while (!reader.rest().empty())
    chunk.games.push_back(read_record(reader, static_cast<int>(version)));
  return chunk;
}

}  // namespace kiai::data
