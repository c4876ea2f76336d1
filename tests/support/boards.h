// Boards drawn as text: one word a row, top row first, with X for Black, O for White and . for
// an empty point.
#pragma once

#include <string>
#include <string_view>

#include "base/error.h"
#include "base/text.h"
#include "go/notation.h"
#include "go/position.h"

namespace kiai::test {

inline Board board_from(std::string_view diagram) {
  const std::vector<std::string_view> rows = split_words(diagram);
  const BoardSize size{static_cast<int>(rows.at(0).size()), static_cast<int>(rows.size())};
  Board board(size);
  for (Point point = 0; point < size.area(); ++point) {
    const std::string_view row = rows[size.y_of(point)];
    if (row.size() != rows[0].size()) throw Error("the diagram's rows differ in length");
    const char mark = row[size.x_of(point)];
    if (mark == '.') continue;
    if (mark != 'X' && mark != 'O') throw Error("a diagram holds only X, O and .");
    const Board::Removed removed = board.place(point, mark == 'X' ? Color::kBlack : Color::kWhite);
    if (removed.captured + removed.suicided > 0) throw Error("a drawn chain has no liberties");
  }
  return board;
}

inline Position position_from(std::string_view diagram, Color to_move = Color::kBlack,
                              const Rules& rules = {}) {
  return {board_from(diagram), rules, to_move};
}

// The rows of mark_of(point), with one space between them.
template <class MarkOf>
std::string draw(BoardSize size, MarkOf mark_of) {
  std::string diagram;
  for (Point point = 0; point < size.area(); ++point) {
    if (point > 0 && size.x_of(point) == 0) diagram += ' ';
    diagram += mark_of(point);
  }
  return diagram;
}

inline char mark_of(Color color) { return ".XO"[static_cast<int>(color)]; }

inline std::string draw(const Board& board) {
  return draw(board.size(), [&](Point point) { return mark_of(board.at(point)); });
}

inline std::string draw(const Ownership& ownership, BoardSize size) {
  return draw(size, [&](Point point) { return mark_of(ownership[point]); });
}

// "D4" or "pass".
inline Move move_at(std::string_view vertex, BoardSize size) {
  return parse_move(vertex, size).value();
}

// Plays moves such as "D4 pass C3" in turn, and throws at an illegal one.
inline void play(Position& position, std::string_view moves) {
  for (const std::string_view vertex : split_words(moves)) {
    const Move move = move_at(vertex, position.size());
    if (!position.is_legal(move)) throw Error(std::string(vertex) + " is illegal");
    position.play(move);
  }
}

}  // namespace kiai::test
