// Which stones of a finished game are dead, as drawn from an estimate of who owns each point.
#pragma once

#include <vector>

#include "go/rules/board.h"

namespace kiai::endgame {

struct Judgement {
  std::vector<float> ownership;  // By point, from -1 for White's to 1 for Black's.
  go::PointSet dead;
};

// From -1 to 1, in `color`'s view.
float mean_ownership(const std::vector<float>& ownership, const go::PointSet& points,
                     go::Color color);

// The chains that hold their own points by less than `least`, on that scale.
go::PointSet chains_holding_less(const go::Board& board, const std::vector<float>& ownership,
                                 float least);

// Pass-alive areas decide where they can, and elsewhere the mean of `ownership` over each chain.
Judgement judge_by_ownership(const go::Board& board, std::vector<float> ownership);

}  // namespace kiai::endgame
