// The players' clocks, as SGF keeps them: each move's node has the time that its player had left.
#pragma once

#include "app/match/match_state.h"
#include "search/clock/time_control.h"

namespace kiai::app {

// As it stood when that player's turn last ended, at or above `node`.
search::Clock clock_at(const library::SavedGame& game, int node, go::Color color,
                       const MatchState& state);
void write_time_left(const search::Clock& clock, go::Color color, go::SgfNode& node);
void write_time_control(const search::TimeControl& control, go::SgfNode& root);

// What its face shows after `seconds` of the turn. Null without a time limit.
Json clock_json(const search::Clock& clock, double seconds);

}  // namespace kiai::app
