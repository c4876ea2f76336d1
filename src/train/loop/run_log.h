// Gathers a run's figures as it trains, and now and then writes them to its history and for
// TensorBoard. It never changes what the run learns.
#pragma once

#include <optional>

#include "data/run/run_directory.h"
#include "data/run/run_history.h"
#include "data/run/tensorboard.h"
#include "train/checkpoint/checkpoint.h"
#include "train/learner/learner.h"

namespace kiai::train {

class RunLog {
 public:
  RunLog(const data::RunDirectory& directory, const Recipe& recipe, const RunState& start);

  void note_rate(double learning_rate) { learning_rate_ = learning_rate; }
  void note_round(Losses losses) { losses_ = std::move(losses); }
  // Of the last round.
  const Losses& losses() const { return losses_; }

  // These two cost a forward pass, at most once for each point. The first takes rows that have not
  // been trained on yet, and measures the entropy too.
  void measure_held_out(BatchLearner& learner, std::span<const Slot> fresh);
  void measure_entropy(BatchLearner& learner, std::span<const Slot> rows);

  // Cheap to call often: it writes only when a point is due.
  void offer(const RunState& run);
  void add_last_point(const RunState& run);
  // Once all matches are played. They move the ratings of earlier nets too.
  void update_ratings() { tensorboard_.rewrite(); }

 private:
  void add_point(const RunState& run);
  data::NamedLosses measures() const;
  void open_history(const data::NamedLosses& losses);

  const Path directory_;
  const std::size_t measured_rows_;
  Losses losses_;
  Losses held_out_;
  bool is_measure_due_ = true;
  double learning_rate_ = 0;
  double written_seconds_ = -1;
  std::vector<std::string> loss_names_;  // Those that the history has columns for.
  std::optional<data::HistoryWriter> history_;
  data::TensorBoardWriter tensorboard_;
};

}  // namespace kiai::train
