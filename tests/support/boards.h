// Boards drawn as text: one word a row, top row first, with X for Black, O for White and . for
// an empty point.
#pragma once

#include <string>
#include <string_view>

#include "base/error.h"
#include "base/text/text.h"
#include "go/notation.h"
#include "go/rules/position.h"

namespace kiai::test {

inline go::Board board_from(std::string_view diagram) {
  const std::vector<std::string_view> rows = split_words(diagram);
  const go::BoardSize size{static_cast<int>(rows.at(0).size()), static_cast<int>(rows.size())};
  go::Board board(size);
  for (go::Point point = 0; point < size.area(); ++point) {
    const std::string_view row = rows[size.y_of(point)];
    if (row.size() != rows[0].size()) throw Error("the diagram's rows differ in length");
    const char mark = row[size.x_of(point)];
    if (mark == '.') continue;
    if (mark != 'X' && mark != 'O') throw Error("a diagram holds only X, O and .");
    const go::Board::Removed removed =
        board.place(point, mark == 'X' ? go::Color::kBlack : go::Color::kWhite);
    if (removed.captured + removed.suicided > 0) throw Error("a drawn chain has no liberties");
  }
  return board;
}

inline go::Position position_from(std::string_view diagram, go::Color to_move = go::Color::kBlack,
                                  const go::Rules& rules = {}) {
  return {board_from(diagram), rules, to_move};
}

// The rows of mark_of(point), with one space between them.
template <class MarkOf>
std::string draw(go::BoardSize size, MarkOf mark_of) {
  std::string diagram;
  for (go::Point point = 0; point < size.area(); ++point) {
    if (point > 0 && size.x_of(point) == 0) diagram += ' ';
    diagram += mark_of(point);
  }
  return diagram;
}

inline char mark_of(go::Color color) { return ".XO"[static_cast<int>(color)]; }

inline std::string draw(const go::Board& board) {
  return draw(board.size(), [&](go::Point point) { return mark_of(board.at(point)); });
}

inline std::string draw(const go::Ownership& ownership, go::BoardSize size) {
  return draw(size, [&](go::Point point) { return mark_of(ownership[point]); });
}

// "D4" or "pass".
inline go::Move move_at(std::string_view vertex, go::BoardSize size) {
  return go::parse_move(vertex, size).value();
}

// Plays moves such as "D4 pass C3" in turn, and throws at an illegal one.
inline void play(go::Position& position, std::string_view moves) {
  for (const std::string_view vertex : split_words(moves)) {
    const go::Move move = move_at(vertex, position.size());
    if (!position.is_legal(move)) throw Error(std::string(vertex) + " is illegal");
    position.play(move);
  }
}

}  // namespace kiai::test
