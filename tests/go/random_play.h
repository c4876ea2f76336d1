// Seeded rules and moves for property tests.
#pragma once

#include <algorithm>

#include "base/random.h"
#include "go/rules/position.h"

namespace kiai::test {

inline go::Rules random_rules(Random& random) {
  go::Rules rules{.ko = static_cast<go::KoRule>(random.below(3)),
                  .suicide = random.chance(0.5),
                  .komi = static_cast<float>(random.below(9) - 4) / 2,
                  .scoring = static_cast<go::Scoring>(random.below(2)),
                  .tax = static_cast<go::Tax>(random.below(3)),
                  .handicap_bonus = static_cast<go::HandicapBonus>(random.below(3)),
                  .friendly_pass = random.chance(0.5)};
  rules.button = rules.scoring == go::Scoring::kArea && random.chance(0.3);
  return rules;
}

// With `keep_eyes` a player passes rather than fill an eye, so that groups come to life.
inline go::Move random_stone(const go::Position& position, Random& random, bool keep_eyes) {
  go::MoveBuffer buffer;
  const std::span<const go::Move> legal = position.legal_moves(buffer);
  const go::Move move = legal[random.below(std::max(static_cast<int>(legal.size()) - 1, 1))];
  const auto is_own = [&](go::Point point) {
    return position.board().at(point) == position.to_move();
  };
  const bool fills_eye =
      move != go::kPass && std::ranges::all_of(position.board().neighbors(move), is_own);
  return keep_eyes && fills_eye ? go::kPass : move;
}

}  // namespace kiai::test
