// When a game of kiai's nets ends, and its score. Those who play games and those who check them
// must agree on both.
#pragma once

#include <optional>

#include "go/counting/scoring.h"
#include "go/tactics/life.h"

namespace kiai::play {

// A game ends by the rules, or is cut short once it is too long or no move can change its result.
struct EndRule {
  bool uses_pass_alive = true;   // Otherwise no area counts as settled.
  int moves_per_point = 2;       // The limit on a game's length.
  bool counts_by_rules = false;  // Otherwise by area, and after two passes with every stone alive.

  bool cuts_short(const go::Position& position, const go::Ownership& pass_alive) const {
    return position.move_count() >= moves_per_point * position.size().area() ||
           go::is_settled(position.board(), pass_alive);
  }

  // The settled area, which the next search may leave out; or nothing if the game ends here.
  std::optional<go::Ownership> pass_alive_unless_over(const go::Position& position) const {
    if (position.is_over()) return std::nullopt;
    const go::Ownership pass_alive =
        uses_pass_alive ? go::pass_alive_area(position) : go::Ownership{};
    return cuts_short(position, pass_alive) ? std::nullopt : std::optional(pass_alive);
  }

  float black_lead(const go::Position& last) const {
    if (counts_by_rules) return last.has_no_result() ? 0 : go::black_lead_by_rules(last);
    return go::black_lead(
        uses_pass_alive ? go::final_ownership(last) : go::area_ownership(last.board()),
        last.rules());
  }
};

}  // namespace kiai::play
