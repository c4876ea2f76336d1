// A game as it was played and edited: what GTP and SGF work on. A call that throws changes nothing.
#pragma once

#include <array>
#include <span>
#include <variant>
#include <vector>

#include "go/position.h"

namespace kiai {

class Game {
 public:
  struct Play {
    Color color;
    Move move;

    bool operator==(const Play&) const = default;
  };

  struct Stone {
    Color color;  // kEmpty clears the point.
    Point point;

    bool operator==(const Stone&) const = default;
  };

  struct SetUp {
    std::vector<Stone> stones;  // Only those that changed the board, in point order.
    Color to_move;

    bool operator==(const SetUp&) const = default;
  };

  using Step = std::variant<Play, SetUp>;

  Game(BoardSize size, const Rules& rules) : position_(size, rules) {}

  // Its history, move count and captures start at the last set-up stones.
  const Position& position() const { return position_; }
  const std::vector<Step>& steps() const { return steps_; }
  int handicap() const { return handicap_; }
  // Over the whole game.
  int captures(Color color) const { return captures_[color == Color::kWhite ? 1 : 0]; }

  // Either colour may move at any time, even against the ko and suicide rules. Throws if the point
  // is occupied.
  void play(Color color, Move move);

  // Takes back one move. False at the start and after a set-up.
  bool undo();

  // Adds, recolours and removes stones without making prisoners. Throws if that would leave a chain
  // without liberties.
  void set_up(std::span<const Stone> stones, Color to_move);

  // Sets up black stones and gives White the turn. Throws unless the board is empty and there are
  // at least two points, all different.
  void place_handicap(std::span<const Point> points);

  // Only notes the count, as SGF's HA does.
  void set_handicap(int count) { handicap_ = count; }
  void set_rules(const Rules& rules) { position_.set_rules(rules); }

 private:
  Position position_;
  std::vector<Step> steps_;
  std::array<int, 2> captures_{};
  int handicap_ = 0;
};

}  // namespace kiai
