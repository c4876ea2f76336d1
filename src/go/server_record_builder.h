// What the readers of GIB and NGF share: a header's facts and a list of moves become an SGF tree.
#pragma once

#include <string_view>

#include "go/game.h"
#include "go/sgf_tree.h"

namespace kiai {

class ServerRecordBuilder {
 public:
  // Both servers count by territory, and place a handicap on the usual points.
  ServerRecordBuilder(int side, int handicap, float komi);

  // Does nothing with empty text.
  void describe(std::string_view property, std::string_view text);
  // From text that starts with a year, month and day, with or without anything between them.
  void set_date(std::string_view text);

  Color to_move() const { return game_.position().to_move(); }
  // Counted from 0 at the top left. Throws if the point is off the board or occupied.
  void play(Color color, int x, int y);
  void pass(Color color) { add(color, kPass); }

  const SgfTree& tree() const { return tree_; }

 private:
  void add(Color color, Move move);

  Game game_;
  SgfTree tree_;
  int last_node_ = 0;
};

}  // namespace kiai
