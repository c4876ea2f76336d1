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
#include "net/model/net_shape.h"
#include "train/recipe/plan.h"

namespace kiai::train {

struct RunState {
  // What the user chose, and the seed, board, preset and net shape. The rest follows the hardware,
  // so a run can move between machines.
  Settings settings;
  std::string recipe;  // Every setting in force when this was written, as TOML.

  std::int64_t net_number = 0;
  std::string net;  // The SHA-256 of this checkpoint's net.
  // The first digits of the hashes of the run's nets, ending with this one. They tell whether a
  // checkpoint belongs to the nets beside it.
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
  go::BoardSize largest_board{0, 0};  // Of all that the run has played on.
  std::int64_t cold_start_step = 0;   // From which the learning rate warms up.
  bool is_zero = true;                // It has learnt nothing from outside games or weights.
  PlanState plan;
  std::string custom_model;  // Its name; empty for kiai's own net.
};

// From 0 to 1 over the run, by its time or by the recipe's limit on steps. A repeatable run
// goes only by its steps.
double progress_of(const RunState& run, const Recipe& recipe);

struct Checkpoint {
  RunState run;
  net::TensorMap tensors;
  // It is stored beside the checkpoint. A custom model's is in it too, as kiai cannot make it
  // again.
  std::string net_file;
  std::string custom_state;  // A custom model has this in place of `tensors`.
};

net::NetShape net_shape_of(const RunState& run);

// Whether that is the run's net, or one of the few thousand before it.
bool descends_from(const RunState& run, const std::string& net_sha256);

std::string encode_checkpoint(const Checkpoint& checkpoint);

// Its tensors get the heads of this kiai's targets, whichever it was stored with. Throws with the
// path, the cause and the fix.
Checkpoint read_checkpoint(const Path& path);

// What a net's file tells of the run that made it.
net::Metadata provenance_of(const RunState& run);

// Sets `net_file` and `run.net`, and adds the net to the lineage.
void set_net(Checkpoint& checkpoint, std::string net_file);
// The same with the net of its tensors.
void export_net(Checkpoint& checkpoint);

// Makes `net_file` again, with the bytes and so the hash that it had.
void restore_net(Checkpoint& checkpoint);

}  // namespace kiai::train
