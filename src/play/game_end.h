// When a game between kiai's nets ends, and its score. Self-play and those who check it must agree.
#pragma once

#include <optional>

#include "go/life.h"
#include "go/scoring.h"

namespace kiai {

inline constexpr int kMostNetMovesPerPoint = 2;

// What the next search may leave out. Nothing once the game is over, too long or settled.
inline std::optional<Ownership> pass_alive_unless_over(const Position& position,
                                                       bool uses_pass_alive) {
  if (position.is_over() ||
      position.move_count() >= kMostNetMovesPerPoint * position.size().area()) {
    return std::nullopt;
  }
  const Ownership pass_alive = uses_pass_alive ? pass_alive_area(position) : Ownership{};
  return is_settled(position.board(), pass_alive) ? std::nullopt : std::optional(pass_alive);
}

inline float final_black_lead(const Position& position, bool uses_pass_alive) {
  return black_lead(uses_pass_alive ? final_ownership(position) : area_ownership(position.board()),
                    position.rules());
}

}  // namespace kiai
