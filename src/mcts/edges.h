// A node's moves before they are tried, and the work on them that needs no tree.
#pragma once

#include <cstdint>
#include <span>

#include "mcts/game_concept.h"

namespace kiai::mcts {

struct Edge {
  static constexpr float kStepsPerLogit = 1024;

  Action action;
  std::uint16_t shortfall;  // How far its logit is below the node's best, in steps.

  float logit() const { return static_cast<float>(shortfall) / -kStepsPerLogit; }
  // exp(logit()): its prior, before the priors are scaled to sum to 1.
  float share() const;
};
static_assert(sizeof(Edge) == 4);

// The three spans have the same length, which is not 0.
void make_edges(std::span<const Action> actions, std::span<const float> logits,
                std::span<Edge> edges);

float total_share(std::span<const Edge> edges);

// Few nodes try more moves than this, so only so many are put in order at a time.
inline constexpr int kRankedEdges = 4;

// Moves the best kRankedEdges to the front, best first.
void rank_edges(std::span<Edge> edges);

}  // namespace kiai::mcts
