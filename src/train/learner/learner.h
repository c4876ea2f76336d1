// The part of training that needs LibTorch, behind an interface that does not: the rest of the
// loop compiles in seconds and is tested with a fake. A learner belongs to one thread.
//
// It knows no game. What a row holds, what its losses are and how it may be turned come with the
// rows, and a board is only a width and a height.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "backend/backend.h"
#include "base/error.h"
#include "data/replay/rows.h"
#include "data/run/run_history.h"
#include "net/formats/native/safetensors.h"
#include "net/model/net_shape.h"
#include "train/recipe/optimizer_params.h"

namespace kiai::train {

class Link;
class Team;

struct LearnerConfig {
  net::NetShape shape;
  // No row's board has a larger area. A net that flattens its board takes only this size.
  go::BoardSize size;
  data::RowLayout layout{net::native::codec()};  // Of the rows, and so of the net's heads.
  OptimizerParams optimizer;
  std::int64_t window_rows = 0;  // Slots for rows.
  bool on_gpu = false;
  int card = 0;  // As --gpus numbers them.
  // Our kernels between the convolutions, and on a GPU each step as a recorded graph. Without a GPU
  // only the tests' emulator can run them.
  bool is_fused = false;
  int cpu_threads = 1;
  std::uint64_t seed = 0;
  Team* team = nullptr;  // Who shares its steps, if anyone. It outlives the learner.
};

// Means over `steps` steps.
struct Losses {
  double total = 0;           // The weighted sum.
  data::NamedLosses by_name;  // Without their weights, in the order of the targets.
  std::int64_t steps = 0;
  // These are 0 where they were not measured.
  double gradient_norm = 0;   // Of steps, before any clipping.
  double policy_entropy = 0;  // Of held-out rows, in nats.
};

// Where a row is stored. It repeats the row's board size, to spare a lookup in a table of millions.
class Slot {
 public:
  Slot() = default;
  Slot(std::int64_t number, go::BoardSize size)
      : number_(static_cast<std::uint32_t>(number)),
        width_(static_cast<std::uint8_t>(size.width)),
        height_(static_cast<std::uint8_t>(size.height)) {}

  std::int64_t number() const { return number_; }
  go::BoardSize size() const { return {width_, height_}; }

 private:
  std::uint32_t number_ = 0;
  std::uint8_t width_ = 0;
  std::uint8_t height_ = 0;
};

// What the training loop needs of any model's learner.
class BatchLearner {
 public:
  virtual ~BatchLearner() = default;

  // Puts each row into its slot, in place of what was there.
  virtual void store(const data::Rows& rows, std::span<const Slot> slots) = 0;

  // Optimiser step number `step`, counted from 0 over the whole run, on these rows, each under a
  // random symmetry. May return before the device has finished.
  virtual void train(std::span<const Slot> batch, std::int64_t step, float rate_scale) = 0;

  // Since the last call. Waits for the device.
  virtual Losses take_losses() = 0;

  // On rows that it does not train on, with the norms as in play. It must change nothing that
  // later steps depend on. Waits for the device.
  virtual Losses held_out_losses(std::span<const Slot> /*rows*/) { return {}; }
};

// Of kiai's own net.
class Learner : public BatchLearner {
 public:
  // As described in train/learner/parameters.h.
  virtual net::TensorMap state() const = 0;

  // The averaged net's output rows for the inputs of `batch`, in fp32.
  virtual std::vector<float> evaluate(const backend::Batch& batch) const = 0;
};

class LearnerFactory {
 public:
  virtual ~LearnerFactory() = default;

  // Such as "LibTorch 2.11.0".
  virtual std::string library() const = 0;
  virtual bool has_gpu() const = 0;
  virtual std::unique_ptr<Learner> make(const LearnerConfig& config,
                                        const net::TensorMap& state) = 0;

  // The rest is for several trainers, as train/team/team.h describes them.
  virtual bool has_c10d() const { return false; }
  void require_c10d() const {
    if (has_c10d()) return;
    throw UsageError("several trainers need c10d and Gloo, which this build's " + library() +
                     " lacks; build with Debian's LibTorch or with PyTorch for Linux");
  }
  // CUDA's number for the card of such a learner, if it can use NCCL.
  virtual std::optional<int> nccl_card(const LearnerConfig& /*config*/) const { return {}; }
  // Computes what the leader at the other end asks for. Throws TeamError once they are parted.
  virtual void assist(const LearnerConfig& /*config*/, Link& /*link*/) { require_c10d(); }
};

}  // namespace kiai::train
