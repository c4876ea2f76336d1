// Games from other programs' files into a folder of chunks, and back. Neither direction replaces a
// file. Each game or file that cannot be used is logged with its cause, and the rest goes on.
#pragma once

#include <cstdint>
#include <span>

#include "base/io/files.h"
#include "data/import/sgf_games.h"

namespace kiai::data {

// The limit for a file to import, both before and after it is unzipped.
inline constexpr std::uintmax_t kMaxImportBytes = 256 << 20;

enum class GameFormat : std::uint8_t { kSgf, kLeela };

struct ExchangeTotals {
  std::int64_t games = 0;
  std::int64_t positions = 0;
  std::int64_t skipped_games = 0;
  std::int64_t repeated_games = 0;  // Not imported, because the folder has them.
  std::int64_t damaged_files = 0;   // Not read, or not to their end. A folder counts as one.
};

// A source is a record or Leela Zero's data, gzipped or not, or a folder that is searched for them.
ExchangeTotals import_games(std::span<const Path> sources, const Path& folder,
                            const AssumedRules& assumed);

// `source` is a chunk, a folder of them or a run directory.
ExchangeTotals export_games(const Path& source, const Path& folder, GameFormat format);

}  // namespace kiai::data
