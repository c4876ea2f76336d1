// SGF's syntax, without its meaning.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "go/sgf_tree.h"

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

// A larger tree is refused. Its nodes and its values count.
inline constexpr std::size_t kMaxSgfTreeSize = 1'000'000;

struct ParsedSgf {
  SgfTree tree;
  bool has_more_games = false;
};

// All of the first game in `text`, which is UTF-8. Throws with the line and the cause.
ParsedSgf parse_sgf_tree(std::string_view text);

bool holds_sgf_game(std::string_view text);

// The value of CA, or nothing.
std::string_view declared_sgf_charset(std::string_view text);

}  // namespace kiai
