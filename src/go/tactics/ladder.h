// Ladder reading, with exactly the verdicts that KataGo's nets were trained on. Any thread may call
// these, and they allocate only its cache of verdicts.
#pragma once

#include "go/rules/position.h"

namespace kiai::go {

// Every chain with one or two liberties is read, whoever is to move.
struct Ladders {
  PointSet stones;        // Caught, of either colour.
  PointSet black_starts;  // Ataris that catch a chain with two liberties.
  PointSet white_starts;

  const PointSet& starts(Color attacker) const {
    return attacker == Color::kBlack ? black_starts : white_starts;
  }
  bool operator==(const Ladders&) const = default;
};

// `ko_point` is kNoMove unless the last move took a ko.
Ladders read_ladders(const Board& board, Point ko_point);

// The same for a recent board, through a table that all threads share: a search asks about each
// board again for its children and grandchildren. Only a forgotten earlier board is rebuilt.
Ladders recall_ladders(const Position& position, int turns_ago);

// What a net that cannot see ladders should be kept from: running a long way in a lost ladder, and
// going on with a long chase in a broken one. Never a capture, a short sacrifice or a ko threat.
PointSet futile_ladder_moves(const Position& position);

}  // namespace kiai::go
