#include "go/rules/game.h"

#include <fmt/format.h>

#include <utility>

#include "base/error.h"
#include "go/notation.h"

namespace kiai::go {
namespace {

void require_point(Point point, const Board& board) {
  if (point < board.area()) return;
  throw Error(
      fmt::format("a stone needs a point of the {} board", format_board_size(board.size())));
}

void require_liberties(const Board& board) {
  for (Point point = 0; point < board.area(); ++point) {
    if (board.at(point) == Color::kEmpty || board.liberties(point) > 0) continue;
    throw Error(fmt::format("the set-up leaves the chain at {} without liberties; remove a stone",
                            format_move(point, board.size())));
  }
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
  position_.set_to_move(color);
  position_.play_without_encore(move);
  handicap_.play(color, move);
  position_.set_handicap(handicap_.stones());
  steps_.emplace_back(Play{color, move});
}

bool Game::undo() {
  if (steps_.empty() || !std::holds_alternative<Play>(steps_.back())) return false;
  *this = replayed(position_.rules(), steps_.size() - 1);
  return true;
}

void Game::set_rules(const Rules& rules) { *this = replayed(rules, steps_.size()); }

Game Game::replayed(const Rules& rules, std::size_t step_count) const {
  Game game(position_.size(), rules);
  game.expect_handicap(handicap_.expected());
  for (const Step& step : std::span(steps_).first(step_count)) {
    if (const auto* played = std::get_if<Play>(&step)) {
      game.play(played->color, played->move);
    } else {
      game.set_up(std::get<SetUp>(step).stones, std::get<SetUp>(step).to_move);
    }
  }
  return game;
}

void Game::set_up(std::span<const Stone> stones, Color to_move) {
  const Board& board = position_.board();
  Ownership colors = board.stones();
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
    Board edited(board.size(), colors);
    require_liberties(edited);
    position_.restart(std::move(edited), to_move);
    handicap_.set_up(colors);
    position_.set_handicap(handicap_.stones());
  }
  steps_.emplace_back(std::move(step));
}

void Game::place_handicap(std::span<const Point> points) {
  const Board& board = position_.board();
  if (board.hash() != 0) throw Error("handicap stones need an empty board; clear it first");
  std::vector<Stone> stones;
  PointSet taken;
  for (const Point point : points) {
    require_point(point, board);
    taken.set(point);
    stones.push_back({Color::kBlack, point});
  }
  if (points.size() < 2 || taken.count() != std::ssize(points)) {
    throw Error("a handicap needs at least two points, all different");
  }
  set_up(stones, Color::kWhite);
  expect_handicap(0);
}

}  // namespace kiai::go
