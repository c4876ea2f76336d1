// A whole game record as SGF has it: every node, property and variation, in UTF-8. It knows
// nothing of Go's rules.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "go/types.h"

namespace kiai::go {

struct SgfNode {
  struct Property {
    std::string name;
    std::vector<std::string> values;  // As they stand between their brackets, escapes and all.
    int line = 0;                     // Where the file has it, for messages.

    bool operator==(const Property& other) const {
      return name == other.name && values == other.values;
    }
  };

  std::vector<Property> properties;
  std::vector<int> children;  // The first goes on with the line.

  bool has(std::string_view name) const;
  // The values without their escapes, one a line. Empty if there are none.
  std::string text(std::string_view name) const;

  // These take plain text, and escape it.
  void add(std::string_view name, std::string_view text);
  // Below any comment that is there.
  void add_comment(std::string_view text);
  void remove(std::string_view name);

  bool operator==(const SgfNode&) const = default;
};

// Nodes link by index, so no walk over a deep tree needs recursion.
struct SgfTree {
  std::vector<SgfNode> nodes{1};  // The root is first.

  SgfNode& root() { return nodes.front(); }
  const SgfNode& root() const { return nodes.front(); }

  // These two return the new node's index, and invalidate references to nodes.
  int add_child(int parent);
  int add_move(int parent, Color color, Move move, BoardSize size);

  std::vector<int> main_line() const;
  // The node of each of the main line's moves. Odd records have several moves in one.
  std::vector<int> move_nodes() const;
  std::string to_sgf() const;

  bool operator==(const SgfTree&) const = default;
};

// "pd", or nothing for a pass.
std::string sgf_coordinates(Move move, BoardSize size);

}  // namespace kiai::go
