// Judges a game that the players have left without capturing the dead stones.
#pragma once

#include <span>
#include <vector>

#include "go/position.h"

namespace kiai {

enum class StoneStatus : std::uint8_t { kAlive, kDead, kSeki };

struct JudgedChain {
  std::vector<Point> stones;
  StoneStatus status = StoneStatus::kAlive;
};

struct Judgement {
  std::vector<float> ownership;  // By point, from -1 for White's to 1 for Black's.
  std::vector<JudgedChain> chains;
  PointSet dead;

  // From -1 to 1, in `color`'s view.
  float mean_ownership(std::span<const Point> points, Color color) const;
};

// Pass-alive areas decide where they can, and elsewhere the mean of `ownership` over each chain.
Judgement judge_stones(const Position& position, std::vector<float> ownership);

// Whether a stone on the empty `point` would capture nothing and be left in atari.
bool is_self_atari(const Board& board, Point point, Color color);

// Whether the chain that a stone on the empty `point` would join is of a shape that leaves its
// captor only one eye.
bool makes_killing_shape(const Board& board, Point point, Color color);

}  // namespace kiai
