// The game records of two Korean servers. Neither format is published; docs/review.md lists what is
// read. All text is UTF-8.
#pragma once

#include <string_view>

#include "go/sgf_tree.h"

namespace kiai {

// Tygem's .gib. The reader throws with the line and the cause.
bool is_gib(std::string_view text);
SgfTree read_gib(std::string_view text);

// WBaduk's and Cyberoro's .ngf. The reader throws with the line and the cause.
bool is_ngf(std::string_view text);
SgfTree read_ngf(std::string_view text);

}  // namespace kiai
