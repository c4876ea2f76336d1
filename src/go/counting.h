// The count as people make it, once they have agreed which stones are dead.
#pragma once

#include "go/game.h"

namespace kiai {

struct Count {
  // Living stones and the points that they score, those of dead stones included. Dame are
  // nobody's, and nor are the eyes of a seki where the rules tax them.
  Ownership owners{};
  PointSet seki;  // Stones that live in seki, under any rules.
  float black_lead = 0;
};

// Dame need not be filled.
Count count_without(const Position& position, const PointSet& dead_stones);

inline float black_lead_without(const Game& game, const PointSet& dead_stones) {
  return count_without(game.position(), dead_stones).black_lead;
}

}  // namespace kiai
