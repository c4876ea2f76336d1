#include "go/scoring.h"

#include "go/regions.h"

namespace kiai {

Ownership area_ownership(const Board& board) {
  Ownership ownership{};
  for (Point point = 0; point < board.area(); ++point) ownership[point] = board.at(point);
  const auto is_empty = [&](Point point) { return board.at(point) == Color::kEmpty; };
  for_each_region(board, is_empty, [&](std::span<const Point> region) {
    bool black = false;
    bool white = false;
    for (const Point point : region) {
      for (const Point neighbor : board.neighbors(point)) {
        black |= board.at(neighbor) == Color::kBlack;
        white |= board.at(neighbor) == Color::kWhite;
      }
    }
    if (black == white) return;
    for (const Point point : region) ownership[point] = black ? Color::kBlack : Color::kWhite;
  });
  return ownership;
}

float black_lead(const Ownership& ownership, const Rules& rules) {
  int lead = 0;
  for (const Color owner : ownership) lead += sign_of(owner);
  return static_cast<float>(lead) - rules.komi;
}

}  // namespace kiai
