// A run as static files, which any web server can show and no kiai has to outlive.
//
//   index.html, index.json   nets, ratings, contributors, and every file
//   nets/SHA256              as a gateway serves them, so an archive is a mirror too
//   chunks/, sgf/            each chunk, and its games as one SGF collection
#pragma once

#include <cstdint>

#include "base/io/files.h"

namespace kiai::web_api {

struct ArchiveTotals {
  std::int64_t nets = 0;
  std::int64_t games = 0;
};

// Brings an earlier archive of the run up to date. Throws if `out` holds anything else.
ArchiveTotals write_archive(const Path& run, const Path& out);

}  // namespace kiai::web_api
