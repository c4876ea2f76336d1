// What the engine knows when its search has ended and it must choose what to do.
#pragma once

#include "go/rules/game.h"
#include "search/pool/analysis.h"

namespace kiai::engine {

struct Turn {
  const go::Game& game;
  // The game's, with the engine to move and the rules that it searched by.
  const go::Position& position;
  const search::AnalysisReport& report;
  net::NetTraits traits;

  go::Color color() const { return position.to_move(); }
  // Of the best move, or of the root if no move was visited.
  const search::NodeStats& best_stats() const {
    return report.moves.empty() ? report.root : report.moves.front().stats;
  }
};

// Moves so far over points of the board. Games end near 0.7.
inline float progress_of(const go::Game& game) {
  return static_cast<float>(game.steps().size()) / game.position().board().area();
}

}  // namespace kiai::engine
