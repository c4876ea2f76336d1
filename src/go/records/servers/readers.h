// The game records of three servers. None of the formats is published; docs/review.md lists what is
// read. All text is UTF-8, and the readers throw with the line and the cause.
#pragma once

#include <string_view>

#include "go/records/sgf/parser.h"

namespace kiai::go {

// Tygem's .gib.
bool opens_gib(std::string_view line);
ParsedRecord read_gib(const RecordText& game);

// WBaduk's and Cyberoro's .ngf, whose header has no fixed words.
bool is_ngf_move(std::string_view line);
ParsedRecord read_ngf(const RecordText& game);

// Pandanet's .ugf and .ugi.
bool opens_ugf(std::string_view line);
ParsedRecord read_ugf(const RecordText& game);

}  // namespace kiai::go
