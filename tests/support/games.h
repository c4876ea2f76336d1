#pragma once

#include "base/random.h"
#include "data/game_record.h"
#include "go/life.h"
#include "go/scoring.h"

namespace kiai::test {

// A game of `rows` random moves, each with itself as the policy target.
inline GameRecord random_game(BoardSize size, int rows, Random& random) {
  GameRecord game{.size = size};
  Position position(size, game.rules);
  MoveBuffer buffer;
  for (int i = 0; i < rows; ++i) {
    const std::span<const Move> legal = position.legal_moves(buffer);
    const Move move = legal[random.below(static_cast<int>(legal.size()))];
    game.add_turn(move, 1, 0, 0);
    game.add_policy_entry(move, 1);
    position.play(move);
  }
  game.black_lead = black_lead(final_ownership(position), game.rules);
  return game;
}

}  // namespace kiai::test
