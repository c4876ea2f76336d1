#include "app/match/clocks.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/text/text.h"

namespace kiai::app {
namespace {

using ControlKind = search::TimeControl::Kind;

const char* seconds_property(go::Color color) { return color == go::Color::kBlack ? "BL" : "WL"; }
const char* periods_property(go::Color color) { return color == go::Color::kBlack ? "OB" : "OW"; }

}  // namespace

search::Clock clock_at(const library::SavedGame& game, int node, go::Color color,
                       const MatchState& state) {
  search::Clock clock(search::parse_time_control(state.clock));
  for (; node > 0; node = game[node].parent) {
    const go::SgfNode& properties = game.tree().nodes[node];
    const std::optional<double> seconds =
        parse_number<double>(properties.text(seconds_property(color)));
    if (!seconds) continue;
    clock.set_left(
        *seconds,
        std::max(0, parse_number<int>(properties.text(periods_property(color))).value_or(0)));
    break;
  }
  return clock;
}

void write_time_left(const search::Clock& clock, go::Color color, go::SgfNode& node) {
  if (clock.control().kind == ControlKind::kNone) return;
  node.remove(seconds_property(color));
  node.remove(periods_property(color));
  node.add(seconds_property(color), fmt::format("{:.1f}", clock.left().seconds));
  if (clock.left().count > 0) node.add(periods_property(color), std::to_string(clock.left().count));
}

void write_time_control(const search::TimeControl& control, go::SgfNode& root) {
  if (control.kind == ControlKind::kNone) return;
  root.add("TM", fmt::format("{}", control.main_time));
  if (control.kind == ControlKind::kByoYomi)
    root.add("OT", fmt::format("{}x{} byo-yomi", control.count, control.period_time));
  if (control.kind == ControlKind::kFischer)
    root.add("OT", fmt::format("{} fischer", control.increment));
}

Json clock_json(const search::Clock& clock, double seconds) {
  const search::TimeControl& control = clock.control();
  if (control.kind == ControlKind::kNone) return nullptr;
  bool is_overtime = clock.left().count > 0;
  double periods = is_overtime ? clock.left().count : control.count;
  double left = clock.left().seconds - seconds;
  if (left < 0 && control.kind == ControlKind::kByoYomi) {
    const double begun = std::ceil(-left / control.period_time);
    periods -= is_overtime ? begun : begun - 1;
    left = periods > 0 ? left + begun * control.period_time : 0;
    is_overtime = true;
  }
  return {{"seconds", rounded(std::max(left, 0.0), 1)},
          {"periods", std::max(periods, 0.0)},
          {"periodSeconds", control.period_time},
          {"isOvertime", is_overtime}};
}

}  // namespace kiai::app
