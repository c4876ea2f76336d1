#include "go/records/servers/builder.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/error.h"
#include "base/text/lines.h"
#include "base/text/text.h"
#include "go/notation.h"
#include "go/rules/handicap.h"

namespace kiai::go {

ServerRecordBuilder::ServerRecordBuilder(int side) : size_{side, side} {
  describe("GM", "1");
  describe("FF", "4");
  describe("SZ", std::to_string(side));
}

void ServerRecordBuilder::describe(std::string_view property, std::string_view text) {
  if (!trim(text).empty()) record_.tree.root().add(property, trim(text));
}

void ServerRecordBuilder::set_date(std::string_view text) {
  constexpr std::string_view kDigits = "0123456789";
  const auto take = [&](std::size_t most_digits) {
    text.remove_prefix(std::min(text.find_first_of(kDigits), text.size()));
    const std::string_view digits =
        text.substr(0, std::min(text.find_first_not_of(kDigits), most_digits));
    text.remove_prefix(digits.size());
    return parse_number<int>(digits).value_or(0);
  };
  const auto [year, month, day] = std::array{take(4), take(2), take(2)};
  if (year < 1000 || month < 1 || month > 12 || day < 1 || day > 31) return;
  describe("DT", fmt::format("{}-{:02}-{:02}", year, month, day));
}

void ServerRecordBuilder::place_handicap(int stones) {
  if (stones < 2) return;
  describe("HA", std::to_string(stones));
  for (const Point point : fixed_handicap_points(size_, stones)) {
    describe("AB", sgf_coordinates(point, size_));
  }
  to_move_ = Color::kWhite;
}

void ServerRecordBuilder::read_lines(const RecordText& game,
                                     const std::function<void(std::string_view line)>& read) {
  line_ = game.first_line;
  for (const std::string_view line : split_lines(game.text)) {
    try {
      read(trim(line));
    } catch (const Error& error) {
      record_.is_cut_off = line.data() + line.size() == game.text.data() + game.text.size();
      if (!record_.is_cut_off) throw Error(fmt::format("line {}: {}", line_, error.what()));
    }
    ++line_;
  }
}

void ServerRecordBuilder::set_up(Color color, int x, int y) {
  describe(color == Color::kBlack ? "AB" : "AW", sgf_coordinates(point_at(x, y), size_));
}

ParsedRecord ServerRecordBuilder::finish(bool is_cut_off) {
  record_.is_cut_off |= is_cut_off;
  return std::move(record_);
}

Point ServerRecordBuilder::point_at(int x, int y) const {
  if (x >= 0 && x < size_.width && y >= 0 && y < size_.height) return size_.point(x, y);
  throw Error(fmt::format("the move is not on the {} board; download the game again",
                          format_board_size(size_)));
}

void ServerRecordBuilder::add(Color color, Move move) {
  last_node_ = record_.tree.add_move(last_node_, color, move, size_);
  record_.tree.nodes[last_node_].properties.front().line = line_;
  to_move_ = opponent(color);
}

}  // namespace kiai::go
