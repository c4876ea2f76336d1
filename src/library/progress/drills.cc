#include "library/progress/drills.h"

#include <algorithm>
#include <array>

namespace kiai::library {
namespace {

// By the successes in a row.
constexpr std::array kDaysUntilDrill{1, 3, 7, 16, 35, 80, 180};

}  // namespace

DrillPlan plan_drills(std::string_view player, GameList games, int today) {
  DrillPlan plan;
  std::vector<PlayerReport::CostlyMoment> untried;
  int room = kNewDrillsADay;
  const auto expect = [&](int day) { plan.next_day = std::min(day, plan.next_day.value_or(day)); };
  for (const ListedGame* game : games) {
    for (const SideSummary& side : game->summary.sides) {
      if (!is_same_player(side.name, player)) continue;
      for (const Moment& moment : side.moments) {
        if (moment.drill.first_day == today) --room;
        if (moment.drill.first_day == 0) {
          untried.push_back({game, &moment});
        } else if (moment.drill.due_day <= today) {
          plan.today.push_back({game, &moment});
        } else {
          expect(moment.drill.due_day);
        }
      }
    }
  }
  std::ranges::stable_sort(untried, std::greater(),
                           [](const auto& one) { return one.moment->points_lost; });
  const auto taken = std::clamp<std::ptrdiff_t>(room, 0, std::ssize(untried));
  plan.today.insert(plan.today.end(), untried.begin(), untried.begin() + taken);
  if (taken < std::ssize(untried)) expect(today + 1);
  return plan;
}

DrillState after_answer(DrillState state, bool is_right, int today) {
  if (state.first_day != 0 && state.due_day > today) return state;
  const int most = kDaysUntilDrill.size() - 1;
  state.successes = is_right ? std::min(state.successes, most - 1) + 1 : 0;
  state.due_day = today + kDaysUntilDrill[state.successes];
  if (state.first_day == 0) state.first_day = today;
  return state;
}

}  // namespace kiai::library
