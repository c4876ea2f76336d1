// Small game records. The files in tests/samples hold these, so they must not change.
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

// The same moves with a seki tax and a button, and with what a teacher said of them. It gives Black
// the first point by a share that grows from row to row.
inline data::GameRecord labelled_game() {
  data::GameRecord game = sample_game();
  game.rules.tax = go::Tax::kSeki;
  game.rules.button = game.rules.friendly_pass = game.is_counted_by_rules = true;
  data::Labels& labels = game.labels.emplace(data::Labels{Digest{5, 6}});
  for (int row = 0; row < kSampleRows; ++row) {
    const auto number = static_cast<float>(row);
    labels.chances.push_back({number / 8, 0.25F});
    labels.points.push_back({10 + number, 20 + number});
    labels.ownership.push_back(static_cast<std::uint8_t>(40 + row));
    labels.ownership.insert(labels.ownership.end(), 8, 0);
  }
  return game;
}

inline data::Chunk sample_chunk() {
  return {0, 0, "size = 3\n", {sample_game(), sample_game(4, 43)}};
}

}  // namespace kiai::test
