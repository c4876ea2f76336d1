// Decides when each search of a game ends. It reads no real clock, so tests can simulate one.
#pragma once

#include <algorithm>

#include "search/clock/time_control.h"
#include "search/clock/time_predictor.h"
#include "search/clock/time_settings.h"

namespace kiai::search {

class TimeKeeper {
 public:
  // `settings` outlives the keeper.
  TimeKeeper(const TimeSettings& settings, const TimePredictor& predictor)
      : settings_(settings), predictor_(predictor) {}

  // `max_seconds` is the search's own limit, which the caller enforces.
  void begin_move(const Clock& clock, int moves_left, double max_seconds = kForever);
  // Every move may need this long after its search.
  void hold_back(double seconds) { held_back_ = seconds; }
  // The search ended this long after it should have.
  void note_overrun(double seconds) { step_ = std::max(step_, seconds); }

  // Whether `should_stop` can ever say so during this move.
  bool is_needed() const;
  // When the search has to be stopped at the latest, as far as is known.
  double deadline() const;
  // To be called often. Other limits end the search within `playouts_left`.
  bool should_stop(RootSample sample, double playouts_left = kForever);

 private:
  Allowance allowance() const;
  void remember(RootSample sample);
  double target_seconds(const Allowance& allowed) const;
  bool cannot_be_overtaken(double seconds_left, double playouts_left) const;

  const TimeSettings& settings_;
  TimePredictor predictor_;
  // The longest recent wait for the net. A search that is told to stop may need as long again.
  double step_ = 0;
  double held_back_ = 0;

  Clock clock_;
  int moves_left_ = 0;
  double max_seconds_ = kForever;
  SearchTrace trace_;  // Ends with the first sample that showed the current playouts.
};

}  // namespace kiai::search
