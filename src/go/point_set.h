// A set of points, one bit each. Unlike std::bitset it lists its members quickly, and its shifts
// are cheap enough to flood a board with.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <functional>

#include "go/types.h"

namespace kiai::go {

class PointSet {
 public:
  bool operator[](Point point) const { return (words_[point / 64] & bit_of(point)) != 0; }
  void set(Point point) { words_[point / 64] |= bit_of(point); }
  void reset(Point point) { words_[point / 64] &= ~bit_of(point); }
  void flip(Point point) { words_[point / 64] ^= bit_of(point); }

  bool any() const {
    Word all = 0;
    for (const Word word : words_) all |= word;
    return all != 0;
  }
  bool none() const { return !any(); }
  int count() const {
    int members = 0;
    for (const Word word : words_) members += std::popcount(word);
    return members;
  }
  // kNoMove if it is empty.
  Point lowest() const {
    for (int i = 0; i < kWords; ++i) {
      if (words_[i] != 0) return static_cast<Point>(64 * i + std::countr_zero(words_[i]));
    }
    return kNoMove;
  }

  // In point order.
  template <class Visit>
  void for_each(Visit visit) const {
    for (int i = 0; i < kWords; ++i) {
      for (Word rest = words_[i]; rest != 0; rest &= rest - 1) {
        visit(static_cast<Point>(64 * i + std::countr_zero(rest)));
      }
    }
  }

  bool operator==(const PointSet&) const = default;
  PointSet operator|(const PointSet& other) const { return combine(other, std::bit_or()); }
  PointSet operator&(const PointSet& other) const { return combine(other, std::bit_and()); }
  PointSet operator-(const PointSet& other) const {
    return combine(other, [](Word ours, Word theirs) { return ours & ~theirs; });
  }
  PointSet& operator|=(const PointSet& other) { return *this = *this | other; }
  PointSet& operator-=(const PointSet& other) { return *this = *this - other; }

  // Both shifts take 1 to 63 bits.
  PointSet operator<<(int by) const {
    PointSet moved;
    for (int i = 0; i < kWords; ++i) {
      moved.words_[i] = words_[i] << by | (i > 0 ? words_[i - 1] >> (64 - by) : 0);
    }
    return moved;
  }
  PointSet operator>>(int by) const {
    PointSet moved;
    for (int i = 0; i < kWords; ++i) {
      moved.words_[i] = words_[i] >> by | (i + 1 < kWords ? words_[i + 1] << (64 - by) : 0);
    }
    return moved;
  }

 private:
  using Word = std::uint64_t;
  static constexpr int kWords = (kMaxArea + 63) / 64;

  static Word bit_of(Point point) { return Word{1} << point % 64; }

  template <class Operation>
  PointSet combine(const PointSet& other, Operation operation) const {
    PointSet result;
    for (int i = 0; i < kWords; ++i) result.words_[i] = operation(words_[i], other.words_[i]);
    return result;
  }

  std::array<Word, kWords> words_{};
};

}  // namespace kiai::go
