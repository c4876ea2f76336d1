// Which files a review reads, and where its results go.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "base/files.h"

namespace kiai {

struct ReviewFile {
  Path game;
  Path stem;  // Of its results.

  // "games/club.kiai.html" for "html".
  Path result(std::string_view form) const;
};

// Each file of `sources` once, whether or not it exists, and each game below its folders. Results
// go beside the games, or else to `out`, in a folder's own subfolders. No two games share a stem,
// and no result would replace a game.
std::vector<ReviewFile> plan_review_files(std::span<const Path> sources,
                                          const std::optional<Path>& out);

}  // namespace kiai
