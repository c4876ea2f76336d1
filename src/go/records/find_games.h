// Finds the games among the files and folders that a user names.
#pragma once

#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "base/io/files.h"

namespace kiai::go {

// kiai's reviews are records too. They are known by this in their names, as in "club.kiai.sgf", or
// after renaming by these words in their first comment.
inline constexpr std::string_view kReviewMark = ".kiai.";
inline constexpr std::string_view kReviewWords = "Reviewed by kiai with the net";

struct FoundFile {
  Path path;
  Path name;  // Below the folder that was named, or else the file's own name.
};

struct GameSearch {
  std::vector<FoundFile> files;
  int failures = 0;  // Files and folders that could not be looked into.
};

// Whether a file that is no record is wanted all the same.
using OtherFormat = std::function<bool(const Path& path, std::string_view first_bytes)>;

// Each file of `sources` once, whether or not it exists, and each file below its folders that has
// a record's content or name. A review is left out, unless it is the only source. What is left out
// or cannot be read is logged.
GameSearch find_game_files(std::span<const Path> sources, const OtherFormat& is_other = {});

// The path with links, `.` and `..` resolved, as far as it exists.
Path true_path(const Path& path);

}  // namespace kiai::go
