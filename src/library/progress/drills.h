// Which of a player's mistakes to practise today. A drill that is solved comes back after ever
// longer gaps, and one that is failed comes back the next day.
#pragma once

#include <optional>
#include <vector>

#include "library/progress/player_report.h"

namespace kiai::library {

inline constexpr int kNewDrillsADay = 10;

struct DrillPlan {
  // Those that come back, and then new ones with the costliest first.
  std::vector<PlayerReport::CostlyMoment> today;
  std::optional<int> next_day;  // The first later day that has any.
};

DrillPlan plan_drills(std::string_view player, GameList games, int today);

// Only the first answer counts while a drill is due.
DrillState after_answer(DrillState state, bool is_right, int today);

}  // namespace kiai::library
