// Trains an experiment's trials, several at a time.
#pragma once

#include <optional>
#include <span>

#include "base/io/open_folder.h"
#include "experiment/trial.h"

namespace kiai::experiment {

// How many trials train at once: `asked`, or else as many as before. Throws UsageError if that
// would give the trials of a timed plan unequal shares of the machine.
int choose_jobs(const ExperimentPlan& plan, std::span<const Trial> trials,
                std::optional<int> asked);

struct TrialTrainer {
  Path program;  // kiai, or kiai-train.
  int jobs = 1;
  // The last trials of a timed plan would have the machine to themselves. If this is set, filler
  // runs in it keep the other jobs busy.
  Path filler_folder;

  // Returns once each trial has its result or has failed, which is logged, or after Ctrl-C.
  // Throws if the experiment's `folder` is moved meanwhile.
  void train(std::span<Trial> trials, const OpenFolder& folder) const;
};

}  // namespace kiai::experiment
