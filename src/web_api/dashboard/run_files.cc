#include "web_api/dashboard/run_files.h"

#include <algorithm>

#include "data/run/run_index.h"
#include "http/server.h"

namespace kiai::web_api {
namespace {

constexpr int kDeepestRun = 4;  // EXPERIMENT/variants/NAME/seed-N
// Bounds the search if the root is huge, such as a home directory.
constexpr int kMostEntriesListed = 20'000;

void list_runs_below(const Path& root, const Path& folder, int depth, int& entries_left,
                     RunListing& listing) {
  std::error_code unreadable;
  const auto has = [&](const char* name) {
    return std::filesystem::is_regular_file(
        std::filesystem::symlink_status(root / folder / name, unreadable));
  };
  if (has(data::RunIndex::kFileName)) return listing.runs.push_back(folder.generic_string());
  if (has("results.json")) listing.experiments.push_back(folder.generic_string());
  if (depth == kDeepestRun) return;
  const std::filesystem::directory_iterator entries(root / folder, unreadable);
  if (unreadable && unreadable != std::errc::no_such_file_or_directory) {
    listing.failures.push_back("cannot read " + (root / folder).lexically_normal().string() + ": " +
                               unreadable.message());
  }
  for (const auto& entry : entries) {
    if (--entries_left < 0) return;
    if (entry.is_symlink(unreadable) || !entry.is_directory(unreadable)) continue;
    list_runs_below(root, folder / entry.path().filename(), depth + 1, entries_left, listing);
  }
}

}  // namespace

Path file_within(const Path& directory, const Path& relative) {
  const Path root = std::filesystem::weakly_canonical(directory);
  Path file = std::filesystem::weakly_canonical(root / relative);
  if (std::ranges::mismatch(root, file).in1 != root.end()) {
    throw http::NotFound("that file lies outside the run's directory");
  }
  return file;
}

RunListing list_runs(const Path& root) {
  RunListing listing;
  int entries_left = kMostEntriesListed;
  list_runs_below(root, "", 0, entries_left, listing);
  std::ranges::sort(listing.runs);
  std::ranges::sort(listing.experiments);
  return listing;
}

}  // namespace kiai::web_api
