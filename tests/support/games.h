#pragma once

#include "base/random.h"
#include "data/games/game_record.h"
#include "go/counting/scoring.h"
#include "go/tactics/life.h"

namespace kiai::test {

// A game of `rows` random moves, each with itself as the policy target.
inline data::GameRecord random_game(go::BoardSize size, int rows, Random& random) {
  data::GameRecord game{.size = size};
  go::Position position(size, game.rules);
  go::MoveBuffer buffer;
  for (int i = 0; i < rows; ++i) {
    const std::span<const go::Move> legal = position.legal_moves(buffer);
    const go::Move move = legal[random.below(static_cast<int>(legal.size()))];
    game.add_turn(move, 1, 0, 0);
    game.add_policy_entry(move, 1);
    position.play(move);
  }
  game.black_lead = go::black_lead(go::final_ownership(position), game.rules);
  return game;
}

}  // namespace kiai::test
