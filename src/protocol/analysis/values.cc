#include "protocol/analysis/values.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "go/notation.h"

namespace kiai::protocol {
namespace {

const Json::array_t& json_array(const Json& value, std::string_view what, std::size_t most) {
  if (value.is_array() && value.size() <= most) return value.get_ref<const Json::array_t&>();
  throw UsageError(fmt::format("Must be an array of at most {} {}", most, what));
}

// "D4", "pass", or "(x,y)" counted from the top left.
go::Move json_move(const Json& value, go::BoardSize size) {
  const std::string whole = json_text(value);
  const std::string_view text = trim(whole);
  if (const std::optional<go::Move> move = go::parse_move(text, size)) return *move;
  const std::size_t comma = text.find(',');
  if (text.starts_with('(') && text.ends_with(')') && comma != std::string_view::npos) {
    const int x = parse_number<int>(trim(text.substr(1, comma - 1))).value_or(-1);
    const int y =
        parse_number<int>(trim(text.substr(comma + 1, text.size() - comma - 2))).value_or(-1);
    if (x >= 0 && x < size.width && y >= 0 && y < size.height) return size.point(x, y);
  }
  throw UsageError(fmt::format("Could not parse board location: {}; give a point of the {} board",
                               text, go::format_board_size(size)));
}

}  // namespace

double json_real(const Json& value, Range<double> range) {
  if (value.is_number() && value >= range.min && value <= range.max) return value;
  throw UsageError(fmt::format("Must be a number from {} to {}", range.min, range.max));
}

std::int64_t json_integer(const Json& value, Range<double> range) {
  const double number = value.is_number() ? value.get<double>() : std::nan("");
  if (number == std::floor(number) && number >= range.min && number <= range.max) {
    return static_cast<std::int64_t>(number);
  }
  throw UsageError(fmt::format("Must be an integer from {} to {}", range.min, range.max));
}

std::string json_text(const Json& value) {
  return value.is_string() ? value.get<std::string>() : value.dump();
}

go::Color json_player(const Json& value) {
  if (const std::optional<go::Color> color = go::parse_color(json_text(value))) return *color;
  throw UsageError(fmt::format(R"(Could not parse player: {}; give "B" or "W")", json_text(value)));
}

std::vector<go::Game::Play> json_plays(const Json& value, go::BoardSize size) {
  std::vector<go::Game::Play> plays;
  for (const Json& pair : json_array(value, "[player, location] pairs", kMaxQueryMoves)) {
    if (!pair.is_array() || pair.size() != 2) {
      throw UsageError(R"(Each entry must be a pair such as ["B","D4"])");
    }
    plays.push_back({json_player(pair[0]), json_move(pair[1], size)});
  }
  return plays;
}

std::vector<go::Game::Stone> json_stones(const Json& value, go::BoardSize size) {
  go::Ownership colors{};
  for (const auto [color, point] : json_plays(value, size)) {
    if (point == go::kPass) throw UsageError("A stone needs a point of the board, not a pass");
    colors[point] = color;
  }
  const go::Board board(size, colors);
  std::vector<go::Game::Stone> stones;
  for (go::Point point = 0; point < size.area(); ++point) {
    if (colors[point] == go::Color::kEmpty || board.liberties(point) == 0) continue;
    stones.push_back({colors[point], point});
  }
  return stones;
}

std::vector<int> json_turns(const Json& value, std::size_t last) {
  std::vector<int> turns;
  for (const Json& turn : json_array(value, "turn numbers", kMaxQueryMoves + 1)) {
    if (!turn.is_number_integer() || turn < 0 || turn > last) {
      throw UsageError(fmt::format("Invalid turn number: {}; give 0 to {}", turn.dump(), last));
    }
    turns.push_back(turn);
  }
  return turns;
}

std::vector<search::MoveFilter> json_filters(const Json& value, go::BoardSize size, bool only) {
  std::vector<search::MoveFilter> filters;
  for (const Json& entry : json_array(value, "objects", kMaxRequestBytes)) {
    if (!entry.contains("player") || !entry.contains("moves") || !entry.contains("untilDepth")) {
      throw UsageError("Each entry must have player, moves and untilDepth");
    }
    search::MoveFilter& filter = filters.emplace_back(
        search::MoveFilter{json_player(entry["player"]),
                           {},
                           static_cast<int>(json_integer(entry["untilDepth"], {1, 1e9})),
                           only});
    for (const Json& move : json_array(entry["moves"], "locations", kMaxQueryMoves)) {
      filter.moves.push_back(json_move(move, size));
    }
  }
  return filters;
}

}  // namespace kiai::protocol
