#include "protocol/gtp/board_drawing.h"

#include <fmt/format.h>

#include "go/notation.h"

namespace kiai::protocol {
namespace {

std::string draw_row(const go::Position& position, int y) {
  const go::BoardSize size = position.size();
  std::string row(2 * size.width + 1, ' ');
  for (int x = 0; x < size.width; ++x) {
    const go::Point point = size.point(x, y);
    row[2 * x + 1] = ".XO"[static_cast<int>(position.board().at(point))];
    if (point != position.recent_move(0)) continue;
    row[2 * x] = '(';
    row[2 * x + 2] = ')';
  }
  return fmt::format("{0:2}{1}{0}\n", size.height - y, row);
}

}  // namespace

std::string draw_game(const go::Game& game) {
  const go::Position& position = game.position();
  std::string letters = "  ";
  for (int x = 0; x < position.size().width; ++x) letters += {' ', go::column_letter(x)};
  std::string rows;
  for (int y = 0; y < position.size().height; ++y) rows += draw_row(position, y);
  return fmt::format(
      "{0}\n{1}{0}\n{2} to move; komi {3}; black (X) has captured {4}, white (O) {5}", letters,
      rows, go::color_name(position.to_move()), position.rules().komi,
      game.captures(go::Color::kBlack), game.captures(go::Color::kWhite));
}

}  // namespace kiai::protocol
