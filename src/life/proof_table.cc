#include "life/proof_table.h"

#include <utility>

namespace kiai::life {

const Proof* ProofTable::find(std::uint64_t key) const {
  const Entry* bucket = &entries_[bucket_of(key)];
  for (std::size_t i = 0; i < kBucket; ++i) {
    if (bucket[i].key == key) return &bucket[i].proof;
  }
  return nullptr;
}

void ProofTable::store(std::uint64_t key, const Proof& proof) {
  if (used_ > entries_.size() / 3 && entries_.size() < kMostEntries) {
    const std::vector<Entry> old = std::exchange(entries_, std::vector<Entry>(4 * entries_.size()));
    used_ = 0;
    for (const Entry& entry : old) {
      if (entry.key != 0) put(entry);
    }
  }
  put({key, proof});
}

void ProofTable::put(const Entry& entry) {
  Entry* bucket = &entries_[bucket_of(entry.key)];
  Entry* slot = bucket;
  for (std::size_t i = 0; i < kBucket; ++i) {
    if (bucket[i].key == entry.key || bucket[i].key == 0) {
      slot = &bucket[i];
      break;
    }
    if (bucket[i].proof.work < slot->proof.work) slot = &bucket[i];
  }
  if (slot->key == 0) ++used_;
  *slot = entry;
}

}  // namespace kiai::life
