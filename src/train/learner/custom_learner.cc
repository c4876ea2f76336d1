#include "train/learner/custom_learner.h"

#include <algorithm>
#include <utility>

#include "base/os/system.h"
#include "base/random.h"
#include "data/run/tensorboard.h"

namespace kiai::train {
namespace {

// Each row is turned by a random symmetry.
data::RowArrays unpack_turned(const data::Rows& rows, std::uint64_t seed) {
  Random random(seed);
  const int symmetries = go::Geometry::of(rows.size).symmetry_count();
  data::RowArrays arrays(rows.layout, rows.size, static_cast<int>(rows.count()));
  for (int row = 0; row < arrays.count; ++row) arrays.set(row, rows, row, random.below(symmetries));
  return arrays;
}

Losses losses_among(const data::NamedLosses& figures, std::int64_t steps) {
  Losses losses{.steps = steps};
  for (const auto& [name, value] : figures) {
    if (name == data::kTotalLossName) {
      losses.total = value;
    } else if (name == "gradient-norm") {
      losses.gradient_norm = value;
    } else if (name == "policy-entropy") {
      losses.policy_entropy = value;
    } else {
      losses.by_name.emplace_back(name, value);
    }
  }
  // Or the progress line and the status would show none.
  if (losses.by_name.empty() && losses.total != 0) losses.by_name = {{"overall", losses.total}};
  return losses;
}

}  // namespace

// NOLINTBEGIN(*-avoid-c-arrays)
CustomLearner::CustomLearner(CustomModel& model, LearnerConfig config)
    : model_(model),
      config_(std::move(config)),
      grids_(std::make_unique_for_overwrite<std::uint8_t[]>(
          config_.window_rows * config_.layout.grid_bytes(config_.size))),
      scalars_(
          std::make_unique_for_overwrite<float[]>(config_.window_rows * config_.layout.scalars)) {
  keep_freed_memory();
}
// NOLINTEND(*-avoid-c-arrays)

void CustomLearner::store(const data::Rows& rows, std::span<const Slot> slots) {
  const std::size_t bytes = config_.layout.grid_bytes(rows.size);
  const std::size_t scalars = config_.layout.scalars;
  for (std::size_t row = 0; row < slots.size(); ++row) {
    std::copy_n(&rows.grids[row * bytes], bytes, grids_of(slots[row]));
    std::copy_n(&rows.scalars[row * scalars], scalars, scalars_of(slots[row]));
  }
}

void CustomLearner::train(std::span<const Slot> batch, std::int64_t step, float rate_scale) {
  const OptimizerParams& optimizer = config_.optimizer;
  for (const Slot slot : batch) {
    const auto found = std::ranges::find(waiting_, slot.size(), &data::Rows::size);
    data::Rows& rows = found != waiting_.end()
                           ? *found
                           : waiting_.emplace_back(data::Rows{slot.size(), config_.layout});
    append_row(rows, slot);
    if (rows.count() < std::ssize(batch)) continue;
    begin_step(std::exchange(rows, {slot.size(), config_.layout}),
               {step, rate_scale * optimizer.learning_rate, optimizer.average_decay});
  }
}

Losses CustomLearner::take_losses() {
  finish_step();
  return losses_among(model_.take_figures(), std::exchange(unreported_steps_, 0));
}

Losses CustomLearner::held_out_losses(std::span<const Slot> rows) {
  data::Rows alike{rows[rows.size() / 2].size(), config_.layout};
  for (const Slot slot : rows) {
    if (slot.size() == alike.size) append_row(alike, slot);
  }
  return losses_among(model_.held_out(unpack_turned(alike, config_.seed), config_.layout), 1);
}

std::uint8_t* CustomLearner::grids_of(Slot slot) const {
  return &grids_[slot.number() * config_.layout.grid_bytes(config_.size)];
}

float* CustomLearner::scalars_of(Slot slot) const {
  return &scalars_[slot.number() * config_.layout.scalars];
}

void CustomLearner::append_row(data::Rows& rows, Slot slot) const {
  const data::RowLayout& layout = config_.layout;
  rows.grids.insert(rows.grids.end(), grids_of(slot),
                    grids_of(slot) + layout.grid_bytes(slot.size()));
  rows.scalars.insert(rows.scalars.end(), scalars_of(slot), scalars_of(slot) + layout.scalars);
}

void CustomLearner::begin_step(data::Rows rows, const CustomModel::Step& step) {
  std::future<data::RowArrays> batch = std::async(
      std::launch::async, unpack_turned, std::move(rows), derive_seed(config_.seed, step.number));
  finish_step();
  next_batch_ = std::move(batch);
  next_step_ = step;
}

void CustomLearner::finish_step() {
  if (!next_batch_.valid()) return;
  model_.step(next_batch_.get(), config_.layout, next_step_);
  ++unreported_steps_;
}

}  // namespace kiai::train
