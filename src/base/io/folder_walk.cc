#include "base/io/folder_walk.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace kiai {

FolderListing list_files_below(const Path& folder) {
  namespace fs = std::filesystem;
  FolderListing listing;
  const auto note = [&](const Path& path, const std::error_code& failure) {
    if (!failure) return;
    listing.failures.push_back(fmt::format("cannot read {}: {}", path.string(), failure.message()));
  };
  for (std::vector<Path> pending{folder}; !pending.empty();) {
    const Path next = std::move(pending.back());
    pending.pop_back();
    std::error_code failure;
    for (fs::directory_iterator entry(next, failure); !failure && entry != fs::directory_iterator();
         entry.increment(failure)) {
      if (entry->path().filename().string().starts_with('.')) continue;
      std::error_code unreadable;
      const fs::file_status status = entry->status(unreadable);
      note(entry->path(), unreadable);
      if (fs::is_regular_file(status)) listing.files.push_back(entry->path());
      if (fs::is_directory(status) && !entry->is_symlink(unreadable)) {
        pending.push_back(entry->path());
      }
    }
    note(next, failure);
  }
  std::ranges::sort(listing.files);
  std::ranges::sort(listing.failures);
  return listing;
}

}  // namespace kiai
