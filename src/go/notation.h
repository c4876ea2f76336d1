// How people and GTP write sizes, colours, moves and results. Parsing ignores case.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "go/types.h"

namespace kiai::go {

// "9" or "9x13".
std::optional<BoardSize> parse_board_size(std::string_view text);
std::string format_board_size(BoardSize size);

// "b", "black", "w" or "white".
std::optional<Color> parse_color(std::string_view text);
std::string_view color_name(Color color);

// "D4" or "pass". Columns skip I, and row 1 is at the bottom.
std::optional<Move> parse_move(std::string_view text, BoardSize size);
std::string format_move(Move move, BoardSize size);
char column_letter(int x);

// "B+2.5", "W+7" or "0".
std::string format_result(float black_lead);

// The points of a rectangle, which SGF and GTP give by two opposite corners.
std::vector<Point> rectangle_points(BoardSize size, Point a, Point b);

}  // namespace kiai::go
