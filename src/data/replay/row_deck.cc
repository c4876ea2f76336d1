#include "data/replay/row_deck.h"

#include <bit>
#include <utility>

#include "base/numeric.h"
#include "base/random.h"

namespace kiai::data {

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

}  // namespace kiai::data
