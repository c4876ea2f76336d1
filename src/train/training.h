// Training from a directory name and a request: the whole of `kiai train`.
#pragma once

#include "base/io/files.h"
#include "train/checkpoint/checkpoint.h"
#include "train/recipe/request.h"

namespace kiai::train {

struct TrainingReport {
  RunState before;
  RunState after;
  data::RunTotals totals;
  go::BoardSize size;
  Path latest_net;
  bool finished = false;  // Or else interrupted.
  bool is_rated = false;  // Or else `after.rating` is an earlier net's.
};

// Where a hosted run differs from a local one.
Settings hosted_defaults();

// Starts the run in `path`, or resumes it with `request` on top of its own settings.
TrainingReport train(const Path& path, const RecipeRequest& request, LearnerFactory& learners);
// The same with a user's model in place of kiai's net.
TrainingReport train(const Path& path, const RecipeRequest& request, CustomModel& model);

// For a hosted run. The first checks the whole directory and the settings, before any of the host's
// processes start; the second is its trainer, which plays no games.
void prepare_for_workers(const Path& path, const RecipeRequest& request, LearnerFactory& learners);
TrainingReport train_for_workers(const Path& path, const RecipeRequest& request,
                                 LearnerFactory& learners);

}  // namespace kiai::train
