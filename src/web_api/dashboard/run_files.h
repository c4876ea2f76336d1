// The only way in which routes reach a run's files. No request ever supplies a path.
#pragma once

#include <string>
#include <vector>

#include "base/io/files.h"

namespace kiai::web_api {

// Where `directory / relative` really is; it need not exist. Throws NotFound if links or dots lead
// out of `directory`.
Path file_within(const Path& directory, const Path& relative);

// Folders by their path from the root, which is itself "". Sorted.
struct RunListing {
  std::vector<std::string> runs;
  std::vector<std::string> experiments;  // Those that have a results.json.
  std::vector<std::string> failures;     // A message for each folder that could not be read.
};

// Looks deep enough for a folder of experiments. It follows no link, and enters no run.
RunListing list_runs(const Path& root);

}  // namespace kiai::web_api
