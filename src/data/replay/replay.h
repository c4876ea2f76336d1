// Which samples each training step sees.
//
// The rule: fresh samples alone set the amount of work. With F fresh samples and f of them in each
// batch, a round takes exactly ceil(F / f) steps and sees each fresh sample once. The rest of each
// batch comes from the memory, which is cycled if it is small. Nothing here costs more as the
// memory grows.
#pragma once

#include <span>

#include "base/numeric.h"
#include "data/replay/replay_memory.h"

namespace kiai::data {

template <class Sample>
class ReplayRound {
 public:
  // Both outlive it, unchanged. While the memory is empty, the fresh samples stand in for it.
  ReplayRound(std::span<const Sample> fresh, ReplayMemory<Sample>& memory, int fresh_per_batch,
              std::uint64_t seed)
      : fresh_(fresh),
        memory_(memory),
        first_deck_({0, std::ssize(fresh)}, derive_seed(seed, 0)),
        stand_in_deck_({0, std::ssize(fresh)}, derive_seed(seed, 1)),
        fresh_left_(std::ssize(fresh)),
        fresh_per_batch_(fresh_per_batch) {
    memory.shuffle(derive_seed(seed, 2));
  }

  std::int64_t steps_left() const { return ceil_div(fresh_left_, fresh_per_batch_); }

  // Fills the next step's batch, which has room for at least `fresh_per_batch`.
  void next_batch(std::span<Sample> batch) {
    const std::int64_t fresh_count = std::min(fresh_left_, fresh_per_batch_);
    fresh_left_ -= fresh_count;
    for (Sample& sample : batch.first(fresh_count)) sample = fresh_[first_deck_.draw()];
    for (Sample& sample : batch.subspan(fresh_count)) {
      sample = memory_.size() > 0 ? memory_.draw() : fresh_[stand_in_deck_.draw()];
    }
  }

 private:
  std::span<const Sample> fresh_;
  ReplayMemory<Sample>& memory_;
  RowDeck first_deck_;
  RowDeck stand_in_deck_;
  std::int64_t fresh_left_;
  std::int64_t fresh_per_batch_;
};

}  // namespace kiai::data
