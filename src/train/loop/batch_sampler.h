// Puts rows into a learner's slots and makes its batches. The replay memories hold only slot
// numbers, so no row moves once it is on the device.
#pragma once

#include <functional>
#include <memory>

#include "train/learner/learner.h"
#include "train/loop/game_rows.h"

namespace kiai::train {

class BatchSampler {
 public:
  using Step = std::function<void(std::span<const Slot>)>;

  // The slots that the learner needs, if at most `round_rows` new rows come at a time.
  static std::int64_t slots_for(const ReplayParams& params, std::int64_t round_rows);

  // `rows_before` of the run's rows came before the first that it will be given.
  BatchSampler(BatchLearner& learner, const ReplayParams& params, std::int64_t round_rows,
               int batch, std::uint64_t seed, std::int64_t rows_before = 0);

  std::int64_t remembered() const { return memory_->size(); }
  // These two put rows into a replay memory without training on them.
  void remember(const GameRows& game_rows) { keep(game_rows, store(game_rows), *memory_); }
  void remember_outside(const GameRows& game_rows);

  // A round by the rule in data/replay/replay.h. The rows are remembered afterwards.
  // `before` is shown them first.
  void train_on(const GameRows& game_rows, int fresh_per_batch, std::uint64_t seed,
                const Step& step, const Step& before = {});
  void train_on_outside(std::int64_t steps, std::uint64_t seed, const Step& step);

 private:
  std::vector<Slot> store(const GameRows& game_rows);
  void keep(const GameRows& game_rows, std::span<const Slot> slots,
            data::ReplayMemory<Slot>& memory);
  // Draws the batch's last `outside_rows`, and takes the step.
  void finish_batch(int outside_rows, const Step& step);

  BatchLearner& learner_;
  float outside_share_;
  std::int64_t slot_count_;
  std::unique_ptr<data::ReplayMemory<Slot>> memory_;
  data::Reservoir<Slot> outside_;
  std::int64_t slots_used_ = 0;
  std::vector<std::int64_t> free_slots_;
  std::vector<Slot> batch_;
};

}  // namespace kiai::train
