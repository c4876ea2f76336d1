#include "net/graph/buffers.h"

#include <algorithm>
#include <map>

namespace kiai::net {

std::vector<std::vector<TensorId>> readers_of_tensors(const Graph& graph) {
  std::vector<std::vector<TensorId>> readers(graph.tensor_count());
  for (int i = 0; i < std::ssize(graph.ops()); ++i) {
    for (const TensorId operand : operands_of(graph.ops()[i])) {
      readers[operand].push_back(Graph::result_of(i));
    }
  }
  return readers;
}

std::vector<int> assign_buffers(const Graph& graph, const std::function<int(Shape)>& kind_of,
                                bool in_place, std::span<const TensorId> stored_as) {
  const auto home = [&](TensorId tensor) { return stored_as.empty() ? tensor : stored_as[tensor]; };
  // Time is counted in tensors: tensor t is written at time t, and the planes with the globals.
  std::vector<TensorId> last_use(graph.tensor_count());
  for (TensorId tensor = 0; tensor < graph.tensor_count(); ++tensor) {
    last_use[tensor] = std::max(tensor, kGlobalsTensor);
    if (const Op* op = graph.maker_of(tensor)) {
      for (const TensorId operand : operands_of(*op)) last_use[home(operand)] = tensor;
    }
  }
  for (const TensorId output : graph.outputs()) last_use[home(output)] = graph.tensor_count();

  std::vector<int> buffer_of(graph.tensor_count());
  std::map<int, std::vector<TensorId>> busy_until_by_kind;
  for (TensorId tensor = 0; tensor < graph.tensor_count(); ++tensor) {
    if (home(tensor) != tensor) {
      buffer_of[tensor] = buffer_of[home(tensor)];
      continue;
    }
    std::vector<TensorId>& busy_until = busy_until_by_kind[kind_of(graph.shape(tensor))];
    const auto is_free = [&](TensorId until) { return until < tensor + (in_place ? 1 : 0); };
    auto buffer = std::ranges::find_if(busy_until, is_free);
    if (buffer == busy_until.end()) buffer = busy_until.insert(buffer, 0);
    *buffer = last_use[tensor];
    buffer_of[tensor] = static_cast<int>(buffer - busy_until.begin());
  }
  return buffer_of;
}

}  // namespace kiai::net
