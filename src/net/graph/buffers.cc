#include "net/graph/buffers.h"

#include <algorithm>
#include <map>

namespace kiai::net {

std::vector<int> assign_buffers(const Graph& graph, const std::function<int(Shape)>& kind_of,
                                bool in_place) {
  // Time is counted in tensors: tensor t is written at time t.
  std::vector<TensorId> last_use(graph.tensor_count());
  for (TensorId tensor = 0; tensor < graph.tensor_count(); ++tensor) {
    last_use[tensor] = tensor;
    if (const Op* op = graph.maker_of(tensor)) {
      for (const TensorId operand : operands_of(*op)) last_use[operand] = tensor;
    }
  }
  for (const TensorId output : graph.outputs()) last_use[output] = graph.tensor_count();

  std::vector<int> buffer_of(graph.tensor_count());
  std::map<int, std::vector<TensorId>> busy_until_by_kind;
  for (TensorId tensor = 0; tensor < graph.tensor_count(); ++tensor) {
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
