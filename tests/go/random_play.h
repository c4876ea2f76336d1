// Seeded rules and moves for property tests.
#pragma once

#include <algorithm>

#include "base/random.h"
#include "go/position.h"

namespace kiai::test {

inline Rules random_rules(Random& random) {
  Rules rules{.ko = static_cast<KoRule>(random.below(3)),
              .suicide = random.chance(0.5),
              .komi = static_cast<float>(random.below(9) - 4) / 2,
              .scoring = static_cast<Scoring>(random.below(2)),
              .tax = static_cast<Tax>(random.below(3)),
              .handicap_bonus = static_cast<HandicapBonus>(random.below(3)),
              .friendly_pass = random.chance(0.5)};
  rules.button = rules.scoring == Scoring::kArea && random.chance(0.3);
  return rules;
}

// With `keep_eyes` a player passes rather than fill an eye, so that groups come to life.
inline Move random_stone(const Position& position, Random& random, bool keep_eyes) {
  MoveBuffer buffer;
  const std::span<const Move> legal = position.legal_moves(buffer);
  const Move move = legal[random.below(std::max(static_cast<int>(legal.size()) - 1, 1))];
  const auto is_own = [&](Point point) { return position.board().at(point) == position.to_move(); };
  const bool fills_eye =
      move != kPass && std::ranges::all_of(position.board().neighbors(move), is_own);
  return keep_eyes && fills_eye ? kPass : move;
}

}  // namespace kiai::test
