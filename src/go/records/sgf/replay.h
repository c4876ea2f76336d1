// Plays through a record's main line.
#pragma once

#include <climits>
#include <string>

#include "base/error.h"
#include "go/records/sgf/main_line.h"
#include "go/rules/game.h"

namespace kiai::go {

// A move on an occupied point. Unlike other faults, it leaves the moves before it usable.
class MoveOnStone : public Error {
 public:
  MoveOnStone(const std::string& message, int number) : Error(message), number_(number) {}

  // Of the move, from 1.
  int number() const { return number_; }

 private:
  int number_;
};

// Up to but without move number `stop_before_move`. Throws with the line and the cause.
Game replay_sgf(const SgfMainLine& record, const Rules& rules, int stop_before_move = INT_MAX);

}  // namespace kiai::go
