// Reads one chain's ladder at a time. Moves obey simple ko only, and suicide is illegal.
#pragma once

#include <array>

#include "go/tactics/ladder_board.h"

namespace kiai::go {

class LadderReader {
 public:
  // Where reading stops, and what a chain that is still running there counts as.
  struct Horizon {
    int moves = 0;
    bool is_caught = true;
  };

  explicit LadderReader(const Board& board);

  // For all later readings. By default a chain that runs for 1.5 moves a point counts as caught.
  void set_horizon(Horizon horizon) { horizon_ = horizon; }

  // The liberties of a chain that has two.
  std::array<Point, 2> liberties_of(Point stone);

  // Whether a chain in atari is lost with its owner to move.
  bool is_caught(Point stone);
  // Whether an atari on one of a chain's two liberties is legal and catches it.
  bool is_caught_by(Point stone, Point atari);
  // Whether a chain in atari can extend, and is lost if it does.
  bool is_caught_running(Point stone);

  // The answers since the last call depend only on these points and their neighbours.
  PointSet take_visited() { return board_.take_visited(); }

 private:
  using Spot = LadderBoard::Spot;
  using Liberties = LadderBoard::Few;

  // A ladder mostly grows by one stone, with no attacker beside it in atari. All that matters then
  // lies around that stone, the `tip`, so a step takes constant time. Otherwise tip is kNoSpot.
  bool defender_loses(Spot liberty, Spot tip, int depth);
  bool defence_fails(Spot move, bool is_plain, int depth);
  bool attacker_wins(Spot tip, int depth, Spot banned);
  bool attack_works(Spot move, Spot other_liberty, Spot tip, int depth);

  LadderBoard::Many find_captures(Spot tip);
  bool extension_frees(Spot liberty);
  bool is_double_ko_death(const Liberties& liberties);
  void aim_at(Point stone);

  LadderBoard board_;
  Horizon horizon_;
  Spot prey_ = LadderBoard::kNoSpot;
  Color defender_ = Color::kEmpty;
  Color attacker_ = Color::kEmpty;
  int moves_left_ = 0;
};

}  // namespace kiai::go
