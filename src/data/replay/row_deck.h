// Random order without a list.
#pragma once

#include <cstdint>

namespace kiai::data {

struct RowRange {
  std::int64_t begin = 0;
  std::int64_t end = 0;

  std::int64_t size() const { return end - begin; }
  bool operator==(const RowRange&) const = default;
};

// Deals a range in random order, reshuffling whenever it runs out. The order is a keyed
// permutation, so a deck of any size costs nothing to make.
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

}  // namespace kiai::data
