#include "data/replay.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/numeric.h"
#include "base/random.h"

namespace kiai {

RowDeck::RowDeck(RowRange rows, std::uint64_t seed)
    : rows_(rows),
      key_(seed),
      half_bits_(
          ceil_div(static_cast<int>(std::bit_width(static_cast<std::uint64_t>(rows.size()))), 2)) {}

// A four-round Feistel network over 2 * half_bits_ bits.
std::uint64_t RowDeck::permute(std::uint64_t index) const {
  const std::uint64_t mask = (std::uint64_t{1} << half_bits_) - 1;
  std::uint64_t left = index >> half_bits_;
  std::uint64_t right = index & mask;
  for (std::uint64_t round = 0; round < 4; ++round) {
    left ^= scramble(key_ + (right << 2) + round) & mask;
    std::swap(left, right);
  }
  return left << half_bits_ | right;
}

std::int64_t RowDeck::draw() {
  if (dealt_ == rows_.size()) {
    dealt_ = 0;
    key_ = derive_seed(key_, 0);
  }
  // Following the permutation until it re-enters the range takes under four steps on average.
  std::uint64_t index = dealt_++;
  do {
    index = permute(index);
  } while (index >= static_cast<std::uint64_t>(rows_.size()));
  return rows_.begin + static_cast<std::int64_t>(index);
}

ReplayRound::ReplayRound(RowRange fresh, RowRange memory, int fresh_per_batch, std::uint64_t seed)
    : fresh_(fresh, derive_seed(seed, 0)),
      memory_(memory.size() > 0 ? memory : fresh, derive_seed(seed, 1)),
      fresh_left_(fresh.size()),
      fresh_per_batch_(fresh_per_batch) {}

std::int64_t ReplayRound::steps_left() const { return ceil_div(fresh_left_, fresh_per_batch_); }

void ReplayRound::next_batch(std::span<std::int64_t> batch) {
  const std::int64_t fresh_count = std::min(fresh_left_, fresh_per_batch_);
  fresh_left_ -= fresh_count;
  for (std::int64_t& row : batch.first(fresh_count)) row = fresh_.draw();
  for (std::int64_t& row : batch.subspan(fresh_count)) row = memory_.draw();
}

std::int64_t window_size(std::int64_t total, std::int64_t start) {
  if (total <= start) return total;
  constexpr double kExponent = 0.65;
  constexpr double kSlopeAtStart = 0.4;
  const double growth =
      std::pow(static_cast<double>(total) / static_cast<double>(start), kExponent);
  return std::llround(static_cast<double>(start) * (1 + kSlopeAtStart * (growth - 1) / kExponent));
}

}  // namespace kiai
