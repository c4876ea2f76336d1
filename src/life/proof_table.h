// What the search knows of each state. The table grows with use, up to 64 MB.
#pragma once

#include <cstdint>
#include <vector>

#include "life/fight.h"

namespace kiai::life {

// Proof numbers, from the view of the side to move.
struct Proof {
  static constexpr std::uint32_t kNever = 1 << 30;

  Nodes zone = 0;  // Once it is solved: moves outside these nodes do not help the loser.
  std::uint32_t to_win = 1;
  std::uint32_t to_lose = 1;
  std::uint32_t work = 0;  // The states that were expanded for it.
  // If the result rests on a repetition, the low bits of the key of the earliest state repeated.
  std::uint32_t repeated = 0;

  static Proof solved(bool is_win, Nodes zone) {
    return {zone, is_win ? 0 : kNever, is_win ? kNever : 0};
  }
  bool is_win() const { return to_win == 0; }
  bool is_loss() const { return to_lose == 0; }
  bool is_solved() const { return is_win() || is_loss(); }
};

class ProofTable {
 public:
  // Null if it is unknown. The pointer lasts until the next store.
  const Proof* find(std::uint64_t key) const;
  // In a full table, it replaces a proof that took little work.
  void store(std::uint64_t key, const Proof& proof);

 private:
  struct Entry {
    std::uint64_t key = 0;
    Proof proof;
  };
  static_assert(sizeof(Entry) == 32);

  static constexpr std::size_t kBucket = 4;
  static constexpr std::size_t kMostEntries = std::size_t{1} << 21;

  std::size_t bucket_of(std::uint64_t key) const {
    return static_cast<std::size_t>(key >> 32) & (entries_.size() - kBucket);
  }
  void put(const Entry& entry);

  std::vector<Entry> entries_ = std::vector<Entry>(kMostEntries >> 10);
  std::size_t used_ = 0;
};

}  // namespace kiai::life
