#include "go/records/sgf/collection.h"

#include <algorithm>
#include <array>
#include <string>

namespace kiai::go {
namespace {

constexpr std::string_view kUpperCase = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";

std::string_view after_any(std::string_view text, std::string_view characters) {
  return text.substr(std::min(text.find_first_not_of(characters), text.size()));
}

std::string_view after_space(std::string_view text) { return after_any(text, " \t\r\n\v\f"); }

// `text` starts with a `(`. A node follows it, or the properties of one whose `;` a server left
// out.
bool opens_tree(std::string_view text) {
  const std::string_view inside = after_space(text.substr(1));
  return (inside.starts_with(';') && !inside.starts_with(";-")) ||
         (inside.find_first_not_of(kUpperCase) == 2 && inside[2] == '[');
}

std::size_t find_tree(std::string_view text, std::size_t from) {
  std::size_t at = text.find('(', from);
  while (at != std::string_view::npos && !opens_tree(text.substr(at))) at = text.find('(', at + 1);
  return std::min(at, text.size());
}

std::string_view first_property(std::string_view tree) {
  const std::string_view inside = after_space(tree.substr(1));
  return inside.starts_with(';') ? after_space(inside.substr(1)) : inside;
}

bool starts_with_move(std::string_view text) {
  constexpr std::array kMoves{"B[", "W[", "Black[", "White["};
  return std::ranges::any_of(kMoves, [&](const char* name) { return text.starts_with(name); });
}

// Whether its first node has a move, and nothing that marks the start of a game.
bool opens_like_variation(std::string_view tree) {
  constexpr auto kGameProperties =
      std::to_array<std::string_view>({"GM", "FF", "SZ", "CA", "AP", "ST", "PB", "PW"});
  bool has_move = false;
  bool in_value = false;
  std::string name;  // Without the lower-case letters of old files.
  const std::string_view node = first_property(tree);
  for (std::size_t at = 0; at < node.size(); ++at) {
    const char next = node[at];
    if (in_value) {
      in_value = next != ']';
      if (next == '\\') ++at;
    } else if (next == '[') {
      if (std::ranges::count(kGameProperties, name) > 0) return false;
      has_move |= name == "B" || name == "W";
      name.clear();
      in_value = true;
    } else if (next == ';' || next == '(' || next == ')') {
      break;
    } else if (kUpperCase.find(next) != std::string_view::npos) {
      name += next;
    }
  }
  return has_move;
}

// A tree that lacks its `)` ends where the next game opens.
std::size_t end_of_tree(std::string_view text, std::size_t start) {
  int depth = 0;
  bool in_value = false;
  for (std::size_t at = start; at < text.size(); ++at) {
    if (in_value) {
      in_value = text[at] != ']';
      if (text[at] == '\\') ++at;
    } else if (text[at] == '[') {
      in_value = true;
    } else if (text[at] == '(') {
      if (depth++ > 0 && opens_root(text.substr(at))) return at;
    } else if (text[at] == ')' && --depth == 0) {
      return at + 1;
    }
  }
  return text.size();
}

int count_moves(std::string_view text) {
  int moves = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const bool starts_name = at == 0 || kUpperCase.find(text[at - 1]) == std::string_view::npos;
    if (starts_name && starts_with_move(text.substr(at))) ++moves;
  }
  return moves;
}

}  // namespace

bool opens_root(std::string_view tree) {
  constexpr std::array kRootProperties{"GM[", "FF[", "SZ[", "CA[", "AP["};
  const std::string_view first = first_property(tree);
  return std::ranges::any_of(kRootProperties,
                             [&](const char* name) { return first.starts_with(name); });
}

std::vector<RecordText> split_sgf_games(std::string_view text) {
  const auto lines_in = [](std::string_view part) {
    return static_cast<int>(std::ranges::count(part, '\n'));
  };
  std::vector<RecordText> games;
  std::size_t start = find_tree(text, 0);
  int line = 1 + lines_in(text.substr(0, start));
  int moves_before = count_moves(text.substr(0, start));
  while (start < text.size()) {
    const std::size_t end = end_of_tree(text, start);
    std::size_t next = find_tree(text, end);
    // These are variations that a stray `)` has cut loose, unless the file's games all open so.
    if (!opens_like_variation(text.substr(start))) {
      while (next < text.size() && opens_like_variation(text.substr(next))) {
        next = find_tree(text, end_of_tree(text, next));
      }
    }
    games.push_back({text.substr(start, end - start), line,
                     moves_before + count_moves(text.substr(end, next - end))});
    moves_before = 0;
    line += lines_in(text.substr(start, next - start));
    start = next;
  }
  return games;
}

}  // namespace kiai::go
