// What the engine knows when its search has ended and it must choose what to do.
#pragma once

#include "go/game.h"
#include "search/go_analysis.h"

namespace kiai {

struct Turn {
  const Game& game;
  const Position& position;  // The game's, with the engine to move and the rules it searched by.
  const AnalysisReport& report;
  NetTraits traits;

  Color color() const { return position.to_move(); }
  // Of the best move, or of the root if no move was visited.
  const Estimate& outlook() const {
    return report.moves.empty() ? report.root : report.moves.front().estimate;
  }
};

// Moves so far over points of the board. Games end near 0.7.
inline float progress_of(const Game& game) {
  return static_cast<float>(game.steps().size()) / game.position().board().area();
}

}  // namespace kiai
