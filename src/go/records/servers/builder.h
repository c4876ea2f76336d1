// What the readers of servers' formats share: a header's facts and a list of moves become a tree.
#pragma once

#include <functional>
#include <string_view>

#include "go/records/sgf/parser.h"

namespace kiai::go {

class ServerRecordBuilder {
 public:
  explicit ServerRecordBuilder(int side);

  // Does nothing with empty text.
  void describe(std::string_view property, std::string_view text);
  // From text that starts with a year, month and day, with or without anything between them.
  void set_date(std::string_view text);
  // On the fixed points. Does nothing with fewer than two stones.
  void place_handicap(int stones);

  // Calls `read` with each line, trimmed, and adds the line's number to what it throws. A last
  // line that fails and has no end was cut short, and is left out.
  void read_lines(const RecordText& game, const std::function<void(std::string_view line)>& read);

  // Points count from 0 at the top left. These throw if the point is off the board.
  void set_up(Color color, int x, int y);
  void play(Color color, int x, int y) { add(color, point_at(x, y)); }
  void pass(Color color) { add(color, kPass); }

  Color to_move() const { return to_move_; }
  int move_count() const { return last_node_; }
  ParsedRecord finish(bool is_cut_off);

 private:
  Point point_at(int x, int y) const;
  void add(Color color, Move move);

  BoardSize size_;
  ParsedRecord record_;
  Color to_move_ = Color::kBlack;
  int last_node_ = 0;
  int line_ = 0;
};

}  // namespace kiai::go
