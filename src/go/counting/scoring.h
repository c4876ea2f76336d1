// Scores that need no judgement of life and death. Territory is counted as area, with a point
// charged for each stone placed (Position::white_bonus). counting.h counts as people do.
#pragma once

#include "go/rules/position.h"

namespace kiai::go {

inline constexpr int kGroupTax = 2;

// Every stone counts as alive, and an empty region belongs to the only colour that it touches
// (Tromp-Taylor).
Ownership area_ownership(const Board& board);

// Black's points minus White's, komi included.
float black_lead(const Ownership& ownership, const Rules& rules);

// With every stone alive, as kiai's own nets are trained.
inline float black_lead(const Position& position) {
  return black_lead(area_ownership(position.board()), position.rules()) - position.white_bonus();
}

struct ScoredArea {
  Ownership owners{};
  int group_tax = 0;  // In points, Black's minus White's. 0 unless the tax is Tax::kAll.

  // After the tax, before komi and bonus.
  int black_lead() const;
};

// What counts if the game stops here. Stones in the opponent's pass-alive area are dead and all
// others alive; `as_if_suicide` finds those areas as if suicide were legal even where it is not.
ScoredArea final_area(const Position& position, bool as_if_suicide = false);

// As KataGo's nets are shown it: the final area, but nothing before the last phase.
ScoredArea scored_area(const Position& position, bool as_if_suicide);

// Komi and bonus if the game stops here: a button that is left goes to the player to move.
float final_white_points(const Position& position);

// The score of the final area, as KataGo's nets are trained.
float black_lead_by_rules(const Position& position, bool as_if_suicide = false);

// Whether every stone on the board at the end counts as alive.
inline bool must_capture_dead(const Rules& rules) {
  return rules.scoring == Scoring::kArea && !rules.friendly_pass;
}

// +1 for a win, -1 for a loss and 0 for a draw.
constexpr float outcome_of(float lead) { return lead > 0 ? 1.0F : lead < 0 ? -1.0F : 0.0F; }

}  // namespace kiai::go
