#include "net/graph/wiring.h"

#include <utility>

namespace kiai::net {

std::vector<Wire> parallel_wires(int count, int first) {
  std::vector<Wire> wires(count);
  for (int i = 0; i < count; ++i) wires[i] = {i, first + i};
  return wires;
}

Conv wired(const Graph& graph, TensorId input, int out_channels, const std::vector<Wire>& wires) {
  const int in_channels = graph.shape(input).channels;
  Conv conv{.input = input,
            .weights = std::vector<float>(out_channels * in_channels),
            .bias = std::vector<float>(out_channels)};
  for (const Wire& wire : wires) conv.weights[wire.to * in_channels + wire.from] = wire.factor;
  return conv;
}

TensorId append_globals_as_planes(Graph& graph, TensorId planes, TensorId globals) {
  const int first = graph.shape(planes).channels;
  const int count = graph.shape(globals).channels;
  Conv all = wired(graph, planes, first + count, parallel_wires(first));
  all.board_bias = graph.add(wired(graph, globals, first + count, parallel_wires(count, first)));
  return graph.add(std::move(all));
}

}  // namespace kiai::net
