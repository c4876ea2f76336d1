// Answers for a FakeBackend under which games take many shapes, yet repeat exactly.
#pragma once

#include <cstdint>
#include <span>

#include "base/random.h"
#include "net/inputs/native_codec.h"

namespace kiai::test {

// Arbitrary outputs that follow from the stones, and a dislike of passing. The signature rests on
// them.
inline void answer_by_hash(net::NetInput input, std::span<float> row) {
  std::uint64_t hash = 0;
  for (const std::uint32_t word : input.points) hash = derive_seed(hash, word);
  Random random(hash);
  for (float& value : row) value = 2 * random.uniform();
  row[net::native::kSpatialOutputs * input.points.size() + net::native::kPassLogit] = -2;
}

}  // namespace kiai::test
