#include "go/notation.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text/text.h"

namespace kiai::go {
namespace {

constexpr std::string_view kColumns = "abcdefghjklmnopqrst";

}  // namespace

std::optional<BoardSize> parse_board_size(std::string_view text) {
  const std::size_t cross = text.find_first_of("xX");
  const auto width = parse_number<int>(text.substr(0, cross));
  const auto height =
      cross == std::string_view::npos ? width : parse_number<int>(text.substr(cross + 1));
  const BoardSize size{width.value_or(0), height.value_or(0)};
  return size.is_valid() ? std::optional(size) : std::nullopt;
}

std::string format_board_size(BoardSize size) {
  return fmt::format("{}x{}", size.width, size.height);
}

std::optional<Color> parse_color(std::string_view text) {
  const std::string word = to_lower(text);
  if (word == "b" || word == "black") return Color::kBlack;
  if (word == "w" || word == "white") return Color::kWhite;
  return std::nullopt;
}

std::string_view color_name(Color color) { return color == Color::kBlack ? "black" : "white"; }

std::optional<Move> parse_move(std::string_view text, BoardSize size) {
  const std::string word = to_lower(text);
  if (word == "pass") return kPass;
  if (word.size() < 2 || word[1] == '+') return std::nullopt;
  const std::size_t x = kColumns.substr(0, size.width).find(word[0]);
  const int row = parse_number<int>(text.substr(1)).value_or(0);
  if (x == std::string_view::npos || row < 1 || row > size.height) return std::nullopt;
  return size.point(static_cast<int>(x), size.height - row);
}

std::string format_move(Move move, BoardSize size) {
  if (move == kPass) return "pass";
  return fmt::format("{}{}", column_letter(size.x_of(move)), size.height - size.y_of(move));
}

char column_letter(int x) { return static_cast<char>(kColumns[x] - 'a' + 'A'); }

std::string format_result(float black_lead) {
  if (black_lead == 0) return "0";
  return fmt::format("{}+{:g}", black_lead > 0 ? 'B' : 'W', std::fabs(black_lead));
}

std::vector<Point> rectangle_points(BoardSize size, Point a, Point b) {
  const auto [left, right] = std::minmax({size.x_of(a), size.x_of(b)});
  const auto [top, bottom] = std::minmax({size.y_of(a), size.y_of(b)});
  std::vector<Point> points;
  for (int y = top; y <= bottom; ++y) {
    for (int x = left; x <= right; ++x) points.push_back(size.point(x, y));
  }
  return points;
}

}  // namespace kiai::go
