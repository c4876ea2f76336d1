// A journal: a file that grows by small pieces, so that a kill loses none of them. It is never
// synced, so after a power cut its end may be anything. Each piece therefore has a checksum.
#pragma once

#include <string>
#include <string_view>

#include "base/io/files.h"

namespace kiai::data {

// In one write. False, with errno, if that fails; the journal must then get no more pieces.
bool append_to_journal(const Descriptor& journal, std::string_view piece);

struct JournalContent {
  std::string pieces;       // Joined, up to the first that is cut off or damaged.
  bool is_damaged = false;  // A piece that is only cut off by the file's end does not count.
};

JournalContent read_journal(const Path& file, std::size_t max_bytes);

}  // namespace kiai::data
