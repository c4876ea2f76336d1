// All that a run needs to go on, in one safetensors file of a few MB.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/io/files.h"
#include "base/options/options.h"
#include "data/run/run_index.h"
#include "go/types.h"
#include "net/formats/native/safetensors.h"
#include "net/model/architecture.h"

namespace kiai::train {

struct RunState {
  // What the user chose, and the seed, board, preset and net shape. The rest follows the hardware,
  // so a run can move between machines.
  Settings settings;
  std::string recipe;  // Every setting in force when this was written, as TOML.

  std::int64_t net_number = 0;
  std::string net;  // The SHA-256 of this checkpoint's net.
  // The first digits of that, for the nets that led up to this one and last for itself. By these a
  // directory tells its own checkpoint from another run's.
  std::vector<std::string> lineage;

  std::int64_t games = 0;  // Games and rows taken in; more may wait in the chunks.
  std::int64_t rows = 0;
  std::int64_t steps = 0;
  std::int64_t samples = 0;
  std::int64_t evaluations = 0;
  double seconds = 0;
  double goal_seconds = 0;  // When the training that was last asked for ends; 0 once it has.
  data::Rating rating;      // The newest known.

  std::int64_t champion = 0;          // The net that plays the games.
  go::BoardSize largest_board{0, 0};  // That it has ever played on.
  std::int64_t cold_start_step = 0;   // From which the learning rate warms up.
  bool is_zero = true;                // It has learnt nothing from outside games or weights.
};

struct Checkpoint {
  RunState run;
  net::TensorMap tensors;
  std::string net_file;  // Stored beside the checkpoint, not in it.
};

net::NetShape net_shape_of(const RunState& run);

// Whether that is the run's net, or one of the few thousand before it.
bool descends_from(const RunState& run, const std::string& net_sha256);

std::string encode_checkpoint(const Checkpoint& checkpoint);

// Throws with the path, the cause and the fix.
Checkpoint read_checkpoint(const Path& path);

// Sets `net_file` and `run.net`, and adds the net to the lineage.
void export_net(Checkpoint& checkpoint);

}  // namespace kiai::train
