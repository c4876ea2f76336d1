#pragma once

#include "base/files.h"
#include "base/options.h"

namespace kiai {

// Reads a TOML file of at most 1 MiB, in UTF-8 or, with a byte-order mark, UTF-16. Keys inside
// tables become dotted names. Throws UsageError, naming the line, if it is not valid.
Settings read_config_file(const Path& path);

}  // namespace kiai
