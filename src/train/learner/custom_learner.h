// Keeps a run's rows in the host's memory, and hands a custom model its batches as arrays.
#pragma once

#include <future>
#include <memory>
#include <vector>

#include "train/learner/custom_model.h"
#include "train/learner/learner.h"

namespace kiai::train {

// The model always gets a full batch on one board. So the rows of a mixed batch wait until their
// board has enough. One batch is unpacked while the model takes the one before.
class CustomLearner final : public BatchLearner {
 public:
  CustomLearner(CustomModel& model, LearnerConfig config);

  void store(const data::Rows& rows, std::span<const Slot> slots) override;
  void train(std::span<const Slot> batch, std::int64_t step, float rate_scale) override;
  Losses take_losses() override;
  Losses held_out_losses(std::span<const Slot> rows) override;

 private:
  std::uint8_t* grids_of(Slot slot) const;
  float* scalars_of(Slot slot) const;
  void append_row(data::Rows& rows, Slot slot) const;
  void begin_step(data::Rows rows, const CustomModel::Step& step);
  void finish_step();

  CustomModel& model_;
  const LearnerConfig config_;
  // Left uninitialised, so that slots take no memory until they are used.
  const std::unique_ptr<std::uint8_t[]> grids_;  // NOLINT(*-avoid-c-arrays)
  const std::unique_ptr<float[]> scalars_;       // NOLINT(*-avoid-c-arrays)
  std::vector<data::Rows> waiting_;              // One for each board.
  std::future<data::RowArrays> next_batch_;
  CustomModel::Step next_step_;
  std::int64_t unreported_steps_ = 0;
};

}  // namespace kiai::train
