// Training states that start from what another net knows.
#pragma once

#include <cstdint>

#include "net/formats/native/safetensors.h"
#include "net/model/recognition.h"

namespace kiai::train {

// A state of `shape` whose export gives the outputs of `net`. That is net.shape with any norm, and
// perhaps with more blocks or channels, which `seed` fills. Throws UsageError for another shape,
// and if the net does not play on `size`.
net::TensorMap state_from_net(const net::RecognizedNet& net, const net::NetShape& shape,
                              std::uint64_t seed, go::BoardSize size);

// A state of the shape `to` that computes what `state` does, and keeps its optimiser's memory. No
// old channel reads a new one yet, and each new block adds zero. Throws UsageError unless `to` is
// `from` with at least as many blocks and channels.
net::TensorMap grow_state(const net::TensorMap& state, const net::NetShape& from,
                          const net::NetShape& to, std::uint64_t seed, go::BoardSize size);

}  // namespace kiai::train
