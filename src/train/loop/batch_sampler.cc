#include "train/loop/batch_sampler.h"

#include <cmath>

#include "base/error.h"
#include "data/replay/replay.h"

namespace kiai::train {
namespace {

template <class Sample>
std::unique_ptr<data::ReplayMemory<Sample>> make_memory(const ReplayParams& params,
                                                        std::uint64_t seed, std::int64_t seen) {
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
  return std::make_unique<data::BalancedReservoir<Sample>>(rows, seed);
}

}  // namespace

std::int64_t BatchSampler::slots_for(const ReplayParams& params, std::int64_t round_rows) {
  const bool has_two_memories = params.outside_share > 0 && params.outside_share < 1;
  return params.window_rows * (has_two_memories ? 2 : 1) + round_rows;
}

BatchSampler::BatchSampler(BatchLearner& learner, const ReplayParams& params,
                           std::int64_t round_rows, int batch, std::uint64_t seed,
                           std::int64_t rows_before)
    : learner_(learner),
      outside_share_(params.outside_share),
      slot_count_(slots_for(params, round_rows)),
      memory_(make_memory<Slot>(params, derive_seed(seed, 0), rows_before)),
      outside_(params.window_rows, derive_seed(seed, 1)),
      batch_(batch) {}

void BatchSampler::remember_outside(const GameRows& game_rows) {
  keep(game_rows, store(game_rows), outside_share_ > 0 ? outside_ : *memory_);
}

std::vector<Slot> BatchSampler::store(const GameRows& game_rows) {
  std::vector<Slot> slots;
  for (const GameRows::Part& part : game_rows.parts) {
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

void BatchSampler::keep(const GameRows& game_rows, std::span<const Slot> slots,
                        data::ReplayMemory<Slot>& memory) {
  auto slot = slots.begin();
  for (const GameRows::Part& part : game_rows.parts) {
    for (const data::GroupId group : part.groups) {
      if (const auto forgotten = memory.add(*slot++, group))
        free_slots_.push_back(forgotten->number());
    }
  }
}

void BatchSampler::train_on(const GameRows& game_rows, int fresh_per_batch, std::uint64_t seed,
                            const Step& step, const Step& before) {
  const int batch = static_cast<int>(batch_.size());
  const int own = std::max(
      1, batch - static_cast<int>(std::lround(outside_share_ * static_cast<float>(batch))));
  const std::vector<Slot> fresh = store(game_rows);
  if (before) before(fresh);
  outside_.shuffle(~seed);
  data::ReplayRound<Slot> round(fresh, *memory_, std::min(fresh_per_batch, own), seed);
  while (round.steps_left() > 0) {
    round.next_batch(std::span(batch_).first(own));
    finish_batch(batch - own, step);
  }
  keep(game_rows, fresh, *memory_);
}

void BatchSampler::train_on_outside(std::int64_t steps, std::uint64_t seed, const Step& step) {
  outside_.shuffle(seed);
  for (; steps > 0; --steps) finish_batch(static_cast<int>(batch_.size()), step);
}

void BatchSampler::finish_batch(int outside_rows, const Step& step) {
  for (Slot& slot : std::span(batch_).last(outside_rows)) slot = outside_.draw();
  step(batch_);
}

}  // namespace kiai::train
