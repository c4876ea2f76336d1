// Judges a game that the players have left without capturing the dead stones.
#pragma once

#include <span>
#include <vector>

#include "backend/backend.h"
#include "go/position.h"

namespace kiai {

enum class StoneStatus : std::uint8_t { kAlive, kDead, kSeki };

struct JudgedChain {
  std::vector<Point> stones;
  StoneStatus status = StoneStatus::kAlive;
};

// By point, from -1 for White's to 1 for Black's: the net's mean over the board's symmetries.
std::vector<float> predict_ownership(Backend& backend, const NetHandle& net,
                                     const Position& position);

// Pass-alive areas decide where they can, and elsewhere the mean of `ownership` over the chain.
std::vector<JudgedChain> judge_chains(const Position& position, std::span<const float> ownership);

// Black's lead by area once the dead chains are off the board.
float black_lead_without_dead(const Position& position, std::span<const JudgedChain> chains);

}  // namespace kiai
