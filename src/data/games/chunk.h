// A chunk: an immutable file of games, as one checksummed zstd frame. It records its own place in
// the run, so the run's index can be rebuilt from the chunks alone.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "data/games/game_record.h"

namespace kiai::data {

inline constexpr std::size_t kMaxChunkBytes = std::size_t{1} << 30;

struct Chunk {
  std::int64_t first_game = 0;  // Games and rows that the run made before this chunk.
  std::int64_t first_row = 0;
  std::string settings;  // The self-play settings of its games, as TOML.
  std::vector<GameRecord> games;

  std::int64_t row_count() const;
  bool operator==(const Chunk&) const = default;
};

std::string encode_chunk(const Chunk& chunk);

// An error gives the cause; the caller adds the file's name.
Chunk decode_chunk(std::string_view bytes);

// Before compression a chunk is this heading, and then its games' records in that layout.
std::string chunk_heading(const Chunk& chunk, int version);
Chunk decode_plain_chunk(std::string_view plain);

}  // namespace kiai::data
