// Decides where a run starts from, and with which settings.
#pragma once

#include <optional>

#include "data/run/run_directory.h"
#include "train/checkpoint/checkpoint.h"
#include "train/recipe/request.h"

namespace kiai::train {

// Stores a checkpoint and its net.
void commit(data::RunDirectory& directory, const Checkpoint& checkpoint);

// The directory's checkpoint, whose commit is completed if a crash cut it short; empty for a new
// run. Nets that are newer than it, as in a copy of a live run, are set aside. Throws, having
// changed nothing, if going on would bury a file that is damaged or not its own.
std::optional<Checkpoint> recover_checkpoint(data::RunDirectory& directory);

// Fills what `request` leaves open with the settings that `run` remembers. Throws UsageError if the
// request changes the board or the net.
RecipeRequest with_remembered_settings(const RunState& run, RecipeRequest request);

// For a new run. Whatever `request` leaves open of the net's shape follows the net that it starts
// from.
RecipeRequest with_shape_of_first_net(RecipeRequest request);

// Makes net `number`, which has the recipe's shape and computes what the last one did.
void grow(Checkpoint& checkpoint, const net::NetShape& from, const Recipe& recipe,
          std::int64_t number);

// Draws the seed if `recipe`, which is complete, has none.
RunState first_run_state(Recipe& recipe, const RecipeRequest& request);
// That state, with random weights or those of the net that the run starts from.
Checkpoint first_checkpoint(Recipe& recipe, const RecipeRequest& request);

// An interrupted run keeps its goal unless the minutes change; otherwise they count from now.
double goal_seconds(const RunState& run, const Recipe& recipe);
// Sets that goal in a run that still has its earlier settings, and notes if this extends the run.
void set_goal(RunState& run, const Recipe& recipe);

}  // namespace kiai::train
