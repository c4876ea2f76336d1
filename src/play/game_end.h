// When a game between kiai's nets ends, and its score. Self-play and those who check it must agree.
#pragma once

#include <optional>

#include "go/counting/scoring.h"
#include "go/tactics/life.h"

namespace kiai::play {

inline constexpr int kMostNetMovesPerPoint = 2;

// What the next search may leave out. Nothing once the game is over, too long or settled.
inline std::optional<go::Ownership> pass_alive_unless_over(const go::Position& position,
                                                           bool uses_pass_alive) {
  if (position.is_over() ||
      position.move_count() >= kMostNetMovesPerPoint * position.size().area()) {
    return std::nullopt;
  }
  const go::Ownership pass_alive =
      uses_pass_alive ? go::pass_alive_area(position) : go::Ownership{};
  return go::is_settled(position.board(), pass_alive) ? std::nullopt : std::optional(pass_alive);
}

inline float final_black_lead(const go::Position& position, bool uses_pass_alive) {
  return go::black_lead(
      uses_pass_alive ? go::final_ownership(position) : go::area_ownership(position.board()),
      position.rules());
}

}  // namespace kiai::play
