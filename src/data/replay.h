// Which rows each training step sees. It deals in row numbers only, so it works for any sample
// and wherever the samples live.
//
// The rule: fresh rows alone set the amount of work. With F fresh rows and f of them in each
// batch, a round takes exactly ceil(F / f) steps and sees each fresh row once. The rest of each
// batch comes from the memory, which is cycled if it is small. Nothing here costs more as the
// memory grows.
#pragma once

#include <cstdint>
#include <span>

namespace kiai {

struct RowRange {
  std::int64_t begin = 0;
  std::int64_t end = 0;

  std::int64_t size() const { return end - begin; }
  bool operator==(const RowRange&) const = default;
};

// Deals a range in random order, reshuffling whenever it runs out. It stores no list: the order
// is a keyed permutation.
class RowDeck {
 public:
  RowDeck(RowRange rows, std::uint64_t seed);

  // The range must not be empty.
  std::int64_t draw();

 private:
  std::uint64_t permute(std::uint64_t index) const;

  RowRange rows_;
  std::uint64_t key_;
  int half_bits_;
  std::int64_t dealt_ = 0;
};

class ReplayRound {
 public:
  // While there is no memory yet, the fresh rows stand in for it.
  ReplayRound(RowRange fresh, RowRange memory, int fresh_per_batch, std::uint64_t seed);

  std::int64_t steps_left() const;

  // Fills the next step's batch, which has room for at least `fresh_per_batch`.
  void next_batch(std::span<std::int64_t> batch);

 private:
  RowDeck fresh_;
  RowDeck memory_;
  std::int64_t fresh_left_;
  std::int64_t fresh_per_batch_;
};

// How many of the newest rows to train on once a run has made `total`: all of the first `start`,
// then a share that grows ever more slowly.
std::int64_t window_size(std::int64_t total, std::int64_t start);

}  // namespace kiai
