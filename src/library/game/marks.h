// The marks and labels that a node draws on the board.
#pragma once

#include <string>
#include <vector>

#include "go/records/sgf/tree.h"

namespace kiai::library {

inline constexpr std::string_view kLabelProperty = "LB";

struct Mark {
  std::string kind;  // SGF's name: TR, SQ, CR, MA, SL, TB, TW, LB, AR or LN.
  go::Point point = 0;
  std::string text;   // Of a label.
  go::Point end = 0;  // Of an arrow or a line.
};

// Values that name no point of the board are left out.
std::vector<Mark> marks_of(const go::SgfNode& node, go::BoardSize size);

// Puts a TR, SQ, CR, MA or LB in place of any of those on its point, or removes it if it is there
// already. Throws UsageError for other kinds.
void toggle_mark(go::SgfNode& node, const Mark& mark, go::BoardSize size);

// Takes the point out of a property that lists points, and leaves its other values as they are.
void remove_point(go::SgfNode& node, std::string_view name, go::Point point, go::BoardSize size);

}  // namespace kiai::library
