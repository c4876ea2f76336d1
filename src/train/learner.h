// The part of training that needs LibTorch, behind an interface that does not: the rest of the
// loop compiles in seconds and is tested with a fake. A learner belongs to one thread.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "backend/backend.h"
#include "data/rows.h"
#include "net/net_shape.h"
#include "net/safetensors.h"
#include "train/optimizer_params.h"

namespace kiai {

struct LearnerConfig {
  NetShape shape;
  BoardSize size;  // No row's board has a larger area, or under Leela Zero's family another size.
  OptimizerParams optimizer;
  std::int64_t window_rows = 0;  // Slots for rows.
  bool on_gpu = false;
  int cpu_threads = 1;
  std::uint64_t seed = 0;
};

// Means over `steps` steps.
struct Losses {
  double total = 0;
  double policy = 0;
  double value = 0;
  std::int64_t steps = 0;
};

// The rows of a batch that are on one board.
struct BatchPart {
  BoardSize size;
  std::vector<std::int64_t> slots;
};

class Learner {
 public:
  virtual ~Learner() = default;

  // Puts each row into its slot, in place of what was there.
  virtual void store(const Rows& rows, std::span<const std::int64_t> slots) = 0;

  // Optimiser step number `step`, counted from 0 over the whole run, on these rows, each under a
  // random symmetry. May return before the device has finished.
  virtual void train(std::span<const BatchPart> batch, std::int64_t step, float rate_scale) = 0;

  // Since the last call. Waits for the device.
  virtual Losses take_losses() = 0;

  // As described in train/parameters.h.
  virtual TensorMap state() const = 0;

  // The averaged net's output rows for the inputs of `batch`, in fp32.
  virtual std::vector<float> evaluate(const Batch& batch) const = 0;
};

class LearnerFactory {
 public:
  virtual ~LearnerFactory() = default;

  // Such as "LibTorch 2.11.0".
  virtual std::string library() const = 0;
  virtual bool has_gpu() const = 0;
  virtual std::unique_ptr<Learner> make(const LearnerConfig& config, const TensorMap& state) = 0;
};

}  // namespace kiai
