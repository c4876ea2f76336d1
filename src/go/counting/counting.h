// The count as people make it, once they have agreed which stones are dead.
#pragma once

#include "go/rules/position.h"

namespace kiai::go {

// SGF's result for a game that a long cycle ended.
inline constexpr const char* kNoResult = "Void";

struct Count {
  // Living stones and the points that they score, those of dead stones included. Dame are
  // nobody's. Nor are the eyes of a seki where the rules tax them, nor under territory scoring the
  // points that must be connected once the dame are filled.
  Ownership owners{};
  PointSet seki;  // Stones that live in seki, under any rules.
  float black_lead = 0;
};

// Dame need not be filled.
Count count_without(const Position& position, const PointSet& dead_stones);

}  // namespace kiai::go
