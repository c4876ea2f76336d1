// SGF's syntax, without its meaning.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace kiai {

// A property with several values appears once for each.
struct SgfProperty {
  int node;                // Counted from 0 along the main line.
  int line;                // Of the text, from 1.
  std::string name;        // Without the lower-case letters that FF[3] allows.
  std::string_view value;  // Points into the text. Trimmed, but still escaped and encoded.
};

// The main line of the first game in `text`. Throws with the line and the cause.
std::vector<SgfProperty> parse_sgf_main_line(std::string_view text);

}  // namespace kiai
