// Decides where a run starts from, and with which settings.
#pragma once

#include <optional>

#include "data/run_directory.h"
#include "train/checkpoint.h"
#include "train/recipe.h"

namespace kiai {

// Stores a checkpoint with `net`, its export.
NetEntry commit(RunDirectory& directory, const Checkpoint& checkpoint, std::string_view net);

// The directory's checkpoint, whose commit is completed if a crash cut it short; empty for a new
// run. Throws, having overwritten nothing, if going on would bury a damaged or newer file.
std::optional<Checkpoint> recover_checkpoint(RunDirectory& directory);

// The stored settings with `given` on top. Throws UsageError if that changes the board or the net.
Settings merge_settings(const Settings& stored, const Settings& given);

// A checkpoint of random weights. Draws the seed if `recipe`, which is complete, has none.
Checkpoint first_checkpoint(Recipe& recipe, const Settings& settings);

// The same command finishes an interrupted run; any other adds its minutes to the run.
double goal_seconds(const RunState& run, const Recipe& recipe);

}  // namespace kiai
