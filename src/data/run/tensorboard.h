// A run's history and ratings as an event file for TensorBoard, by training step.
//
// The file holds nothing of its own. It is made anew from history.csv and the index whenever
// training starts, so it never has a step twice or one that a crash took back, and no backup needs
// it. Its clock is the run's, which leaves out pauses.
#pragma once

#include <optional>
#include <string>

#include "base/io/open_folder.h"
#include "data/run/run_history.h"
#include "data/run/run_index.h"

namespace kiai::data {

inline constexpr const char* kTensorBoardName = "tensorboard";

// A measure of this name, followed by that of a loss, is that loss on rows not yet trained on.
inline constexpr std::string_view kHeldOutPrefix = "held-out-";
// The measure that is the weighted sum of the losses.
inline constexpr const char* kTotalLossName = "total";

// It never throws: training matters more. After a failed write it adds nothing until `rewrite`.
class TensorBoardWriter {
 public:
  // `run` outlives it. Training goes on from `start`.
  TensorBoardWriter(const OpenFolder& run, const HistoryPoint& start);

  // Also adds the nets that have been rated since the last call.
  void add(const HistoryPoint& point);
  // Starts another file, in which earlier nets too have their newest ratings.
  void rewrite();

 private:
  std::string events_of(const HistoryPoint& point);
  std::string events_of_new_ratings();

  const OpenFolder& run_;
  const double origin_;  // The Unix time at which the run's clock would have read 0.
  std::optional<RunIndex> index_;
  Descriptor file_;
  HistoryPoint last_;
  std::int64_t last_rated_step_ = -1;
};

}  // namespace kiai::data
