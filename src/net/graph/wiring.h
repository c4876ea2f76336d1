// Convolutions with fixed weights, which only move channels about.
#pragma once

#include <vector>

#include "net/graph/graph.h"

namespace kiai::net {

struct Wire {
  int from;
  int to;
  float factor = 1;
};

// Wires from the first `count` channels to those from `first` on.
std::vector<Wire> parallel_wires(int count, int first = 0);

// A 1x1 Conv of `input` with no other weights than `wires`, not yet added to `graph`.
Conv wired(const Graph& graph, TensorId input, int out_channels, const std::vector<Wire>& wires);

// Spreads the globals over the board, as planes after the others. A board bias on the first 3x3
// convolution would be wrong along the edge, where that sees the planes' zero padding.
TensorId append_globals_as_planes(Graph& graph, TensorId planes, TensorId globals);

}  // namespace kiai::net
