#include "base/io/open_folder.h"

namespace kiai {

// Windows renames no folder that has an open file in it, and ours hold their locks open.
OpenFolder::OpenFolder(const Path& path) : path_(path), fixed_path_(path) { make_directory(path); }

}  // namespace kiai
