#include "library/game/marks.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/error.h"
#include "base/text/text.h"
#include "base/text/utf8.h"
#include "go/point_set.h"
#include "go/records/sgf/points.h"

namespace kiai::library {
namespace {

constexpr auto kEditedMarks =
    std::to_array<std::string_view>({"TR", "SQ", "CR", "MA", kLabelProperty});
constexpr auto kOtherMarks = std::to_array<std::string_view>({"SL", "TB", "TW", "AR", "LN"});

// The marks of one value.
std::vector<Mark> read_marks(const std::string& name, const std::string& value,
                             go::BoardSize size) {
  const std::string text(trim(go::SgfNode{{{name, {value}}}}.text(name)));
  const std::size_t colon = std::min(text.find(':'), text.size());
  const std::string rest = text.substr(std::min(colon + 1, text.size()));
  std::vector<Mark> marks;
  try {
    const go::Point first = go::read_sgf_point(text.substr(0, colon), size);
    if (name == kLabelProperty) return {{name, first, one_line(rest)}};
    if (name == "AR" || name == "LN") return {{name, first, "", go::read_sgf_point(rest, size)}};
    for (const go::Point point : go::read_sgf_points(text, size)) marks.push_back({name, point});
  } catch (const Error&) {
    return {};
  }
  return marks;
}

}  // namespace

std::vector<Mark> marks_of(const go::SgfNode& node, go::BoardSize size) {
  // More would hide the board, and a short value can name every point.
  constexpr std::size_t kMostMarks = 2 * go::kMaxArea;
  std::vector<Mark> marks;
  for (const go::SgfNode::Property& property : node.properties) {
    if (std::ranges::count(kEditedMarks, property.name) +
            std::ranges::count(kOtherMarks, property.name) ==
        0) {
      continue;
    }
    for (const std::string& value : property.values) {
      if (marks.size() >= kMostMarks) return marks;
      std::ranges::move(read_marks(property.name, value, size), std::back_inserter(marks));
    }
  }
  return marks;
}

void remove_point(go::SgfNode& node, std::string_view name, go::Point point, go::BoardSize size) {
  for (go::SgfNode::Property& property : node.properties) {
    if (property.name != name) continue;
    for (std::string& value : std::exchange(property.values, {})) {
      const std::vector<Mark> marks = read_marks(property.name, value, size);
      if (std::ranges::count(marks, point, &Mark::point) == 0) {
        property.values.push_back(std::move(value));
        continue;
      }
      for (const Mark& mark : marks) {
        if (mark.point != point) property.values.push_back(go::sgf_coordinates(mark.point, size));
      }
    }
  }
  std::erase_if(node.properties,
                [](const go::SgfNode::Property& one) { return one.values.empty(); });
}

void toggle_mark(go::SgfNode& node, const Mark& mark, go::BoardSize size) {
  if (std::ranges::count(kEditedMarks, mark.kind) == 0) throw UsageError("that is no kind of mark");
  const bool was_there = std::ranges::any_of(marks_of(node, size), [&](const Mark& other) {
    return other.kind == mark.kind && other.point == mark.point;
  });
  for (const std::string_view name : kEditedMarks) remove_point(node, name, mark.point, size);
  if (was_there) return;
  const std::string letters = go::sgf_coordinates(mark.point, size);
  node.add(mark.kind, mark.kind == kLabelProperty ? letters + ':' + one_line(mark.text) : letters);
}

}  // namespace kiai::library
