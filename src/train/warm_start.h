// Training states that start from what another net knows.
#pragma once

#include <cstdint>

#include "net/recognition.h"
#include "net/safetensors.h"

namespace kiai {

// A state of `shape` whose export gives the outputs of `net`. That is net.shape with any norm, and
// perhaps with more blocks or channels, which `seed` fills. Throws UsageError for another shape,
// and if the net does not play on `size`.
TensorMap state_from_net(const RecognizedNet& net, const NetShape& shape, std::uint64_t seed,
                         BoardSize size);

// A state of the shape `to` that computes what `state` does, and keeps its optimiser's memory. No
// old channel reads a new one yet, and each new block adds zero. Throws UsageError unless `to` is
// `from` with at least as many blocks and channels.
TensorMap grow_state(const TensorMap& state, const NetShape& from, const NetShape& to,
                     std::uint64_t seed, BoardSize size);

}  // namespace kiai
