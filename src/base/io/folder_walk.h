// Lists what lies below a user's folder.
#pragma once

#include <string>
#include <vector>

#include "base/io/files.h"

namespace kiai {

struct FolderListing {
  std::vector<Path> files;            // Sorted.
  std::vector<std::string> failures;  // "cannot read games/old: Permission denied".
};

// Regular files at any depth. Hidden files and folders, and links to folders, are left out. What
// cannot be read is named in `failures`, and the rest is listed.
FolderListing list_files_below(const Path& folder);

}  // namespace kiai
