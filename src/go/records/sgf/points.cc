#include "go/records/sgf/points.h"

#include <fmt/format.h>

#include <string>

#include "base/error.h"
#include "go/notation.h"

namespace kiai::go {

Point read_sgf_point(std::string_view value, BoardSize size) {
  // A mail program may have wrapped the line anywhere.
  std::string text(value);
  std::erase_if(text, [](char c) { return c == '\r' || c == '\n'; });
  const auto within = [](char letter, int side) { return letter >= 'a' && letter < 'a' + side; };
  if (text.size() != 2 || !within(text[0], size.width) || !within(text[1], size.height)) {
    throw Error(fmt::format("not a point of the {} board; check SZ", format_board_size(size)));
  }
  return size.point(text[0] - 'a', text[1] - 'a');
}

std::vector<Point> read_sgf_points(std::string_view value, BoardSize size) {
  const std::size_t colon = value.find(':');
  const Point corner = read_sgf_point(value.substr(0, colon), size);
  if (colon == std::string_view::npos) return {corner};
  return rectangle_points(size, corner, read_sgf_point(value.substr(colon + 1), size));
}

}  // namespace kiai::go
