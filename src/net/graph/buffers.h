// Which tensors of an op list can share memory.
#pragma once

#include <functional>
#include <vector>

#include "net/graph/graph.h"

namespace kiai::net {

// Lets tensors share buffers once nothing reads them any more. Returns each tensor's buffer
// number. Only tensors with equal `kind_of` share, and each kind is numbered from 0.
// With `in_place`, a result may take the buffer of an operand that its op is the last to read.
std::vector<int> assign_buffers(const Graph& graph, const std::function<int(Shape)>& kind_of,
                                bool in_place);

}  // namespace kiai::net
