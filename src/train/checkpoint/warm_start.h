// Training states that start from what another net knows.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "data/replay/targets.h"
#include "net/formats/native/safetensors.h"
#include "net/model/recognition.h"

namespace kiai::train {

// A state of `shape` whose export gives the outputs of `net`. That is net.shape with any norm, and
// perhaps with more blocks or channels, which `seed` fills. Throws UsageError for another shape,
// and if the net does not play on `size`.
net::TensorMap state_from_net(const net::RecognizedNet& net, const net::NetShape& shape,
                              std::uint64_t seed, go::BoardSize size);

// A state of the shape `to` that computes what `state` does, and keeps its optimiser's moments. No
// old channel reads a new one yet, and each new block adds zero. Throws UsageError unless `to` is
// `from` with at least as many blocks and channels, and perhaps extended; and if its blocks cannot
// grow in this way.
net::TensorMap grow_state(const net::TensorMap& state, const net::NetShape& from,
                          const net::NetShape& to, std::uint64_t seed, go::BoardSize size);

// One target's channels in the two output layers.
struct HeadShape {
  std::string name;
  int spatial = 0;
  int vector = 0;

  bool operator==(const HeadShape&) const = default;
};

std::vector<HeadShape> heads_of(std::span<const data::Target> targets);

// Rearranges the output layers of `state`, which has the heads `from`. A head that stays keeps its
// numbers, and a new one starts at zero. Throws if the layers do not have those heads.
void change_heads(net::TensorMap& state, std::span<const HeadShape> from,
                  std::span<const HeadShape> to);

}  // namespace kiai::train
