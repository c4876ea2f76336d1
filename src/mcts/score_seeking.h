// SAI's way to play for points (Morandin et al., "SAI: a Sensible Artificial Intelligence that
// plays with handicap and targets high scores in 9x9 Go", 2020). The player at a node judges moves
// by their mean win rate over a range of komis that would make the game closer.
//
// SAI sums a sigmoid for each leaf below a node. Here one sigmoid stands for that sum: the logistic
// distribution with the mean and the variance of the node's score. For a leaf the two are the same.
#pragma once

#include <array>

#include "mcts/game_concept.h"

namespace kiai::mcts {

// A range of points that are added to a player's score, in either order.
struct ScoreShifts {
  float by_lambda = 0;
  float by_mu = 0;

  bool is_zero() const { return by_lambda == 0 && by_mu == 0; }
  // What the range adds to the value of `evaluation`.
  float gain(const Evaluation& evaluation) const;
};

// Each number is the share of the way from the win rate to 50% at one end of the range.
struct ScoreSeeking {
  // For the root's player when ahead and when behind, and then the same for the opponent.
  using Shares = std::array<float, 4>;

  Shares lambda{};
  Shares mu{};

  // For the player to move at a node with this mean.
  ScoreShifts shifts_at(const Evaluation& mean, bool is_opponent) const;

  bool operator==(const ScoreSeeking&) const = default;
};

}  // namespace kiai::mcts
