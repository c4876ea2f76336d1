// The properties along a record's main line, and the facts about the game that they state.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "go/records/sgf/tree.h"
#include "go/rules/rules.h"

namespace kiai::go {

// A property with several values appears once for each.
struct SgfProperty {
  int node;  // Counted from 0 along the main line.
  int line;  // Of the file.
  std::string_view name;
  std::string_view value;  // Trimmed, but still escaped.

  // Whose move it is, if it is one.
  std::optional<Color> mover() const;
  bool is_pass() const;
  // What AB, AW and AE put on their points.
  std::optional<Color> set_up_color() const;

  // `KM "six"`, with the value cut short.
  std::string quoted() const;
  // `line 3: KM "six": CAUSE`.
  std::string complaint(std::string_view cause) const;
};

// It points into the tree, which must not change meanwhile.
class SgfMainLine {
 public:
  explicit SgfMainLine(const SgfTree& tree);

  std::span<const SgfProperty> properties() const { return properties_; }
  // The first that has a value, or null.
  const SgfProperty* find(std::string_view name) const;
  const SgfProperty* first_move() const;
  bool has_set_up_before_moves() const;
  // `program` is in lower case.
  bool was_written_by(std::string_view program) const;

  // Throws if SZ is impossible.
  BoardSize size() const;
  // Those that RU names, with their usual komi.
  std::optional<Rules> rules() const;
  // HA, or 0.
  int handicap() const;

 private:
  std::vector<SgfProperty> properties_;
};

}  // namespace kiai::go
