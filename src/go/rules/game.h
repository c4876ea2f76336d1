// A game as it was played and edited: what GTP and SGF work on. A call that throws changes nothing.
#pragma once

#include <span>
#include <variant>
#include <vector>

#include "go/rules/handicap.h"
#include "go/rules/position.h"

namespace kiai::go {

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

  // The position's history and move count start at the last set-up stones. It never enters the
  // encore.
  const Position& position() const { return position_; }
  const std::vector<Step>& steps() const { return steps_; }
  int handicap() const { return position_.handicap(); }
  int captures(Color color) const { return position_.captures(color); }

  // Either colour may move at any time, even against the ko and suicide rules or after the end.
  // Throws if the point is occupied.
  void play(Color color, Move move);

  // Takes back one move. False at the start and after a set-up.
  bool undo();

  // Adds, recolours and removes stones without making prisoners. Throws if that would leave a chain
  // without liberties.
  void set_up(std::span<const Stone> stones, Color to_move);

  // Sets up black stones and gives White the turn. Throws unless the board is empty and there are
  // at least two points, all different.
  void place_handicap(std::span<const Point> points);

  // For records and clients that write a handicap as Black's moves with White's passes in between.
  // Otherwise such a pass is a turn like any other. Call it before the first move.
  void expect_handicap(int most_stones) { handicap_.expect(most_stones); }

  // As if the whole game had been played under them.
  void set_rules(const Rules& rules);

  // The game's first steps, played under `rules`.
  Game replayed(const Rules& rules, std::size_t step_count) const;

 private:
  Position position_;
  std::vector<Step> steps_;
  HandicapCounter handicap_;
};

}  // namespace kiai::go
