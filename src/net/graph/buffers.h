// Which ops read each tensor of an op list, and so which tensors can share memory.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "net/graph/graph.h"

namespace kiai::net {

// For each tensor, the results of the ops that read it, once for each operand.
std::vector<std::vector<TensorId>> readers_of_tensors(const Graph& graph);

// Lets tensors share buffers once nothing reads them any more. Returns each tensor's buffer
// number. Only tensors with equal `kind_of` share, and each kind is numbered from 0.
// With `in_place`, a result may take the buffer of an operand that its op is the last to read.
// `stored_as`, unless it is empty, names for each tensor either itself or an earlier one that is
// stored as itself, whose buffer it then has.
std::vector<int> assign_buffers(const Graph& graph, const std::function<int(Shape)>& kind_of,
                                bool in_place, std::span<const TensorId> stored_as = {});

}  // namespace kiai::net
