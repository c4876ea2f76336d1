#include "go/server_record_builder.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/text.h"
#include "go/notation.h"
#include "go/sgf_reader.h"

namespace kiai {

ServerRecordBuilder::ServerRecordBuilder(int side, int handicap, float komi)
    : game_({side, side}, {}) {
  describe("GM", "1");
  describe("FF", "4");
  describe("SZ", std::to_string(side));
  describe("RU", "Japanese");
  describe("KM", fmt::format("{}", komi));
  if (handicap < 2) return;
  const std::vector<Point> points = fixed_handicap_points({side, side}, handicap);
  game_.place_handicap(points);
  describe("HA", std::to_string(handicap));
  for (const Point point : points) describe("AB", sgf_coordinates(point, {side, side}));
}

void ServerRecordBuilder::describe(std::string_view property, std::string_view text) {
  if (!trim(text).empty()) tree_.root().add(property, trim(text));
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

void ServerRecordBuilder::play(Color color, int x, int y) {
  const BoardSize size = game_.position().size();
  if (x < 0 || x >= size.width || y < 0 || y >= size.height) {
    throw Error(fmt::format("the move is not on the {} board; download the game again",
                            format_board_size(size)));
  }
  add(color, size.point(x, y));
}

void ServerRecordBuilder::add(Color color, Move move) {
  if (game_.steps().size() >= kMaxSgfSteps) {
    throw Error(fmt::format("a record may have at most {} moves; shorten it", kMaxSgfSteps));
  }
  game_.play(color, move);
  last_node_ = tree_.add_move(last_node_, color, move, game_.position().size());
}

}  // namespace kiai
