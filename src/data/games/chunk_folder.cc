#include "data/games/chunk_folder.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace kiai::data {

std::vector<Path> list_chunk_files(const Path& path) {
  if (std::filesystem::is_regular_file(path)) return {path};
  const Path folder = std::filesystem::is_directory(path / "chunks") ? path / "chunks" : path;
  std::vector<Path> files;
  std::error_code unreadable;
  for (const auto& entry : std::filesystem::directory_iterator(folder, unreadable)) {
    const bool is_hidden = entry.path().filename().string().starts_with('.');
    if (!is_hidden && entry.path().extension() == ".zst") files.push_back(entry);
  }
  if (files.empty()) {
    throw Error(fmt::format("cannot read {}: {}; name a run, or a folder of .zst chunks",
                            path.string(), unreadable ? unreadable.message() : "it has no chunks"));
  }
  std::ranges::sort(files);
  return files;
}

ChunkWriter::ChunkWriter(const Path& folder, std::string settings)
    : files_(folder, ".zst"), chunk_{.settings = std::move(settings)} {}

void ChunkWriter::add(GameRecord game) {
  // Small enough that a crash loses little, and that a reader can hold a chunk's rows.
  constexpr std::int64_t kRowsInChunk = 20'000;
  pending_rows_ += game.row_count();
  chunk_.games.push_back(std::move(game));
  if (std::max(pending_rows_, std::ssize(chunk_.games)) >= kRowsInChunk) flush();
}

void ChunkWriter::flush() {
  if (chunk_.games.empty()) return;
  files_.add(encode_chunk(chunk_));
  chunk_.first_game = games();
  chunk_.first_row += std::exchange(pending_rows_, 0);
  chunk_.games.clear();
}

}  // namespace kiai::data
