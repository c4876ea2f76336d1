// Whole-file reading, crash-safe writing and locks.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/os/descriptor.h"

namespace kiai {

// The text of errno.
std::string last_system_error();

// Refuses a file longer than `max_bytes`.
std::string read_file(const Path& path, std::uintmax_t max_bytes);

// Marks a file that `write_file_atomically` had not finished; deleting one loses nothing.
inline constexpr std::string_view kUnfinishedSuffix = ".unfinished";

// After a crash or a failure, `path` holds either its old content or all of `bytes`. On return
// the new content is on the disk.
void write_file_atomically(const Path& path, std::string_view bytes);
// The same, for its owner alone to read.
void write_secret_file(const Path& path, std::string_view bytes);

// Creates `path` and its parents if they are missing.
void make_directory(const Path& path);

// Takes an exclusive lock that lasts until the descriptor closes or the process dies. Empty if
// someone else holds it.
std::optional<Descriptor> try_lock_file(const Path& path);

}  // namespace kiai
