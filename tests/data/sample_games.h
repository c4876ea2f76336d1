// Small game records. The files in tests/samples hold `sample_chunk`, so it must not change.
#pragma once

#include "data/games/chunk.h"

namespace kiai::test {

// Ends with six points for Black and two for White:
//   . X O
//   . X O
//   . X .
inline data::GameRecord sample_game(float komi = 0.5F, std::uint64_t seed = 42) {
  data::GameRecord game{.size = {3, 3},
                        .rules = {go::KoRule::kSituational, true, komi},
                        .seed = seed,
                        .black_lead = 4 - komi,
                        .nets = {{0, Digest{1, 2}}, {3, Digest{3, 4}}}};
  for (const go::Move move : std::array<go::Move, 7>{1, 2, 4, 5, 7, go::kPass, go::kPass}) {
    const bool is_black = game.turns.size() % 2 == 0;
    game.add_turn(move, 17, is_black ? 0.5F : -0.5F, 0.25F);
    if (move == 4) continue;  // Not a training row.
    game.add_policy_entry(move, 0.64F);
    game.add_policy_entry(0, 0.36F);
  }
  return game;
}

inline constexpr int kSampleRows = 6;

inline data::Chunk sample_chunk() {
  return {0, 0, "size = 3\n", {sample_game(), sample_game(4, 43)}};
}

}  // namespace kiai::test
