#include "data/games/numbered_files.h"

#include <fmt/format.h>

#include <utility>

#include "base/error.h"

namespace kiai::data {

NumberedFiles::NumberedFiles(Path folder, std::string extension)
    : folder_(std::move(folder)), extension_(std::move(extension)) {
  if (std::filesystem::exists(folder_) && !std::filesystem::is_directory(folder_)) {
    throw UsageError(fmt::format("{} is a file; name a folder to write to", folder_.string()));
  }
}

void NumberedFiles::add(std::string_view bytes) {
  make_directory(folder_);
  const Descriptor lock = lock_folder(folder_);
  if (!lock) {
    throw Error(fmt::format("cannot lock {}: {}; write to another folder", folder_.string(),
                            last_system_error()));
  }
  Path path;
  do {
    path = folder_ / fmt::format("games-{:06}{}", ++last_number_, extension_);
  } while (std::filesystem::exists(std::filesystem::symlink_status(path)));
  write_file_atomically(path, bytes);
}

}  // namespace kiai::data
