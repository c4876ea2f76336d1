// Runs the search for each move of a game, for as long as the clock and the limits allow.
#pragma once

#include <functional>
#include <optional>

#include "search/clock/time_keeper.h"
#include "search/pool/analysis.h"

namespace kiai::search {

// What a caller sees of a running search. Both functions are optional and run on its own thread.
struct SearchWatcher {
  ReportOptions options;  // Also of the report that is returned.
  double interval = kForever;
  std::function<void(const AnalysisReport&)> on_report;
  std::function<bool()> should_stop;  // Polled every few milliseconds.
};

// Keep one for as long as the net: it learns how long a search takes to stop.
class TimeManager {
 public:
  // `settings` outlives the manager and may change between moves. Its files are opened here, once;
  // throws if that fails.
  explicit TimeManager(const TimeSettings& settings);

  // Every move may need this long after its search.
  void hold_back(double seconds) { keeper_.hold_back(seconds); }

  // Returns with `analysis` stopped. The caller charges the clock.
  AnalysisReport search_for_move(Analysis& analysis, const go::Position& position,
                                 const AnalysisSettings& settings, const SearchLimits& limits,
                                 const Clock& clock, const SearchWatcher& watcher = {});

 private:
  const TimeSettings& settings_;
  TimeKeeper keeper_;
  std::optional<VisitLog> log_;
};

}  // namespace kiai::search
