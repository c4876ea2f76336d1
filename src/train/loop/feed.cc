#include "train/loop/feed.h"

#include <cmath>

#include "base/error.h"
#include "data/replay/replay.h"

namespace kiai::train {
namespace {

template <class Sample>
std::unique_ptr<data::Memory<Sample>> make_memory(const ReplayParams& params, std::uint64_t seed,
                                                  std::int64_t seen) {
  const std::int64_t rows = params.window_rows;
  switch (params.memory) {
    case MemoryKind::kGrowing:
      return std::make_unique<data::Window<Sample>>(rows, params.window_start, seen);
    case MemoryKind::kSliding:
      return std::make_unique<data::Window<Sample>>(rows, rows, seen);
    case MemoryKind::kReservoir:
      return std::make_unique<data::Reservoir<Sample>>(rows, seed);
    case MemoryKind::kBalanced:
      break;
  }
  return std::make_unique<data::BalancedMemory<Sample>>(rows, seed);
}

}  // namespace

std::int64_t Feed::slots_for(const ReplayParams& params, std::int64_t round_rows) {
  const bool has_two_memories = params.outside_share > 0 && params.outside_share < 1;
  return params.window_rows * (has_two_memories ? 2 : 1) + round_rows;
}

Feed::Feed(Learner& learner, const ReplayParams& params, std::int64_t round_rows, int batch,
           std::uint64_t seed, std::int64_t rows_before)
    : learner_(learner),
      outside_share_(params.outside_share),
      slot_count_(slots_for(params, round_rows)),
      memory_(make_memory<Slot>(params, derive_seed(seed, 0), rows_before)),
      outside_(params.window_rows, derive_seed(seed, 1)),
      batch_(batch) {}

void Feed::remember_outside(const Intake& intake) {
  keep(intake, store(intake), outside_share_ > 0 ? outside_ : *memory_);
}

std::vector<Slot> Feed::store(const Intake& intake) {
  std::vector<Slot> slots;
  for (const Intake::Part& part : intake.parts) {
    for (std::size_t row = 0; row < part.groups.size(); ++row) {
      if (free_slots_.empty()) free_slots_.push_back(slots_used_++);
      slots.emplace_back(free_slots_.back(), part.rows.size);
      free_slots_.pop_back();
    }
    if (slots_used_ > slot_count_) throw Error("a game has too many rows; raise round-rows");
    learner_.store(part.rows, std::span(slots).last(part.groups.size()));
  }
  return slots;
}

void Feed::keep(const Intake& intake, std::span<const Slot> slots, data::Memory<Slot>& memory) {
  auto slot = slots.begin();
  for (const Intake::Part& part : intake.parts) {
    for (const data::GroupId group : part.groups) {
      if (const auto forgotten = memory.add(*slot++, group))
        free_slots_.push_back(forgotten->number());
    }
  }
}

void Feed::train_on(const Intake& intake, int fresh_per_batch, std::uint64_t seed,
                    const Step& step) {
  const int batch = static_cast<int>(batch_.size());
  const int own = std::max(
      1, batch - static_cast<int>(std::lround(outside_share_ * static_cast<float>(batch))));
  const std::vector<Slot> fresh = store(intake);
  outside_.shuffle(~seed);
  data::ReplayRound<Slot> round(fresh, *memory_, std::min(fresh_per_batch, own), seed);
  while (round.steps_left() > 0) {
    round.next_batch(std::span(batch_).first(own));
    finish_batch(batch - own, step);
  }
  keep(intake, fresh, *memory_);
}

void Feed::train_on_outside(std::int64_t steps, std::uint64_t seed, const Step& step) {
  outside_.shuffle(seed);
  for (; steps > 0; --steps) finish_batch(static_cast<int>(batch_.size()), step);
}

void Feed::finish_batch(int outside_rows, const Step& step) {
  for (Slot& slot : std::span(batch_).last(outside_rows)) slot = outside_.draw();
  step(batch_);
}

}  // namespace kiai::train
