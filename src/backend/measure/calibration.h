// Fits a net to INT8 on positions from its own games.
#pragma once

#include <vector>

#include "backend/model.h"
#include "net/formats/net_file.h"

namespace kiai::backend {

inline constexpr int kPositionsToFit = 96;  // On each board.
inline constexpr int kPositionsToCheck = 32;
inline constexpr double kMostMeanError = 0.02;  // In the win rate, or the worst policy probability.
// A batch that leaves much of a card idle may not run in INT8.
inline constexpr int kBatchesOfABusyCard = 16;

// Measures the ranges or means of the tensors that suit INT8 by running the net on `backend`.
class RangeFinder {
 public:
  RangeFinder(Backend& backend, const net::Graph& graph);

  // Null if no tensor suits INT8. Each of its rows ends with the net's own outputs.
  const NetHandle& probe() const { return probe_; }
  // `batch` has been run through the probe.
  void include(const Batch& batch) { include(batch, batch.size()); }
  // Only its first rows.
  void include(const Batch& batch, int rows);
  Int8Fit fit() const;

 private:
  NetHandle probe_;
  Int8Ranges largest_;
  Int8Means sums_;  // Of each position's means.
  int positions_ = 0;
};

// The net in INT8 if that is close enough on other positions. Otherwise, with a notice, as usual.
// A net for one board size ignores `sizes`.
NetHandle load_calibrated(Backend& backend, const net::Net& net, std::vector<go::BoardSize> sizes);

// Model::load, for one who knows the boards on which INT8 must do. With none, it is not used.
Model load_for_boards(Backend& backend, const net::Net& net, std::string name,
                      std::vector<go::BoardSize> int8_sizes);

}  // namespace kiai::backend
