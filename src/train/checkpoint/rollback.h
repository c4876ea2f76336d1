// Going back to the weights of an earlier checkpoint. Nothing is deleted and no counter goes back:
// the old weights become the run's next net.
#pragma once

#include <vector>

#include "data/run/run_directory.h"
#include "train/checkpoint/checkpoint.h"

namespace kiai::train {

// Keeps the run's checkpoint, which is of that net. Older ones thin out: about two stay of each age
// that is twice the last.
void keep_for_rollback(const Path& run, std::int64_t net_number);

// By their nets' numbers, oldest first.
std::vector<std::int64_t> kept_checkpoints(const Path& run);
Path kept_checkpoint(const Path& run, std::int64_t net_number);

// Leaves the order for the trainer, which may be running. Throws if it could not be carried out.
void order_rollback(const Path& run, std::int64_t net_number);
bool is_rollback_ordered(const Path& run);

// Changes and commits `checkpoint`. It may be repeated after a crash.
void carry_out_rollback(data::RunDirectory& directory, Checkpoint& checkpoint);

}  // namespace kiai::train
