// A search's findings, as Leela Zero's and KataGo's clients parse them.
#pragma once

#include <climits>
#include <string>

#include "engine/session/session.h"

namespace kiai::protocol {

// What one `info` line holds.
struct InfoFormat {
  bool is_katago = false;     // Otherwise Leela Zero's: fewer fields, in ten-thousandths.
  bool shows_points = false;  // Even in a whole number, which a client would take for the latter.
  int min_moves = 0;          // Made up with the net's favourites among the unvisited.
  int max_moves = INT_MAX;
  bool root_info = false;
  bool ownership = false;
  bool ownership_stdev = false;
  bool move_ownership = false;
  bool move_ownership_stdev = false;
  bool variation_visits = false;
  bool variation_edge_visits = false;
  bool no_result = false;
};

// Empty if there is no move to report. `filters` are those of the search.
std::string format_info_line(const engine::Session& session, const search::AnalysisReport& report,
                             const InfoFormat& format, std::span<const search::MoveFilter> filters);

// Leela Zero's table of moves and its line of totals.
std::string format_leela_summary(const search::AnalysisReport& report, go::BoardSize size);

// "Visits 12 Winrate 97.68% ScoreLead 12.0 ScoreStdev 12.6 PV C3 C4"
std::string format_outlook(const engine::Session& session, const engine::Decision& decision);

}  // namespace kiai::protocol
