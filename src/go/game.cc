#include "go/game.h"

#include <fmt/core.h>

#include <bitset>
#include <utility>

#include "base/error.h"
#include "go/notation.h"

namespace kiai {
namespace {

void require_point(Point point, const Board& board) {
  if (point < board.area()) return;
  throw Error(
      fmt::format("a stone needs a point of the {} board", format_board_size(board.size())));
}

// Every part of a legal board is legal, so the order of placing does not matter.
Board board_with(const Ownership& colors, BoardSize size) {
  Board board(size);
  for (Point point = 0; point < size.area(); ++point) {
    if (colors[point] == Color::kEmpty) continue;
    const Board::Removed removed = board.place(point, colors[point]);
    if (removed.captured + removed.suicided == 0) continue;
    throw Error(
        fmt::format("the set-up leaves the chain at {} without liberties; remove a stone",
                    format_move(removed.captured > 0 ? removed.last_captured : point, size)));
  }
  return board;
}

}  // namespace

void Game::play(Color color, Move move) {
  if (move != kPass) {
    require_point(move, position_.board());
    if (position_.board().at(move) != Color::kEmpty) {
      throw Error(fmt::format("{} is occupied; play on an empty point",
                              format_move(move, position_.size())));
    }
  }
  const int black_before = position_.captures(Color::kBlack);
  const int white_before = position_.captures(Color::kWhite);
  position_.set_to_move(color);
  position_.play(move);
  captures_[0] += position_.captures(Color::kBlack) - black_before;
  captures_[1] += position_.captures(Color::kWhite) - white_before;
  steps_.emplace_back(Play{color, move});
}

bool Game::undo() {
  if (steps_.empty() || !std::holds_alternative<Play>(steps_.back())) return false;
  Game earlier(position_.size(), position_.rules());
  earlier.handicap_ = handicap_;
  for (const Step& step : std::span(steps_).first(steps_.size() - 1)) {
    if (const auto* played = std::get_if<Play>(&step)) {
      earlier.play(played->color, played->move);
    } else {
      earlier.set_up(std::get<SetUp>(step).stones, std::get<SetUp>(step).to_move);
    }
  }
  *this = std::move(earlier);
  return true;
}

void Game::set_up(std::span<const Stone> stones, Color to_move) {
  const Board& board = position_.board();
  Ownership colors{};
  for (Point point = 0; point < board.area(); ++point) colors[point] = board.at(point);
  for (const Stone& stone : stones) {
    require_point(stone.point, board);
    colors[stone.point] = stone.color;
  }

  SetUp step{{}, to_move};
  for (Point point = 0; point < board.area(); ++point) {
    if (colors[point] != board.at(point)) step.stones.push_back({colors[point], point});
  }
  if (step.stones.empty()) {
    if (to_move == position_.to_move()) return;
    position_.set_to_move(to_move);
  } else {
    position_ = Position(board_with(colors, board.size()), position_.rules(), to_move);
  }
  steps_.emplace_back(std::move(step));
}

void Game::place_handicap(std::span<const Point> points) {
  const Board& board = position_.board();
  if (board.hash() != 0) throw Error("handicap stones need an empty board; clear it first");
  std::vector<Stone> stones;
  std::bitset<kMaxArea> taken;
  for (const Point point : points) {
    require_point(point, board);
    taken.set(point);
    stones.push_back({Color::kBlack, point});
  }
  if (points.size() < 2 || taken.count() != points.size()) {
    throw Error("a handicap needs at least two points, all different");
  }
  set_up(stones, Color::kWhite);
  handicap_ = static_cast<int>(points.size());
}

}  // namespace kiai
