#include "backend/fusion.h"

#include <algorithm>
#include <functional>
#include <numeric>

#include "net/graph/buffers.h"

namespace kiai::backend {
namespace {

// Null unless it is a 1x1 convolution of a hidden spatial tensor.
const net::Conv* product_that_makes(const net::Graph& graph, net::TensorId tensor) {
  const auto* conv = std::get_if<net::Conv>(graph.maker_of(tensor));
  const bool is_product = conv != nullptr && conv->kernel == 1 && graph.shape(tensor).spatial &&
                          conv->input != net::kPlanesTensor;
  return is_product ? conv : nullptr;
}

bool only_scales_each_point(const net::RmsNorm& norm) {
  return !norm.whole_board && norm.activation == net::Activation::kIdentity &&
         std::ranges::all_of(norm.bias, [](float bias) { return bias == 0; });
}

}  // namespace

Fusion::Fusion(const net::Graph& graph)
    : stored_as_(graph.tensor_count()), extras_(graph.tensor_count()) {
  std::iota(stored_as_.begin(), stored_as_.end(), 0);
  const std::vector<std::vector<net::TensorId>> readers = net::readers_of_tensors(graph);

  for (net::TensorId tensor = 0; tensor < graph.tensor_count(); ++tensor) {
    if (const auto* norm = std::get_if<net::RmsNorm>(graph.maker_of(tensor))) {
      const auto can_absorb = [&](net::TensorId reader) {
        const net::Conv* conv = product_that_makes(graph, reader);
        return conv != nullptr && conv->skip != tensor;
      };
      if (!only_scales_each_point(*norm) || !std::ranges::all_of(readers[tensor], can_absorb)) {
        continue;
      }
      stored_as_[tensor] = stored_as_[norm->input];
      for (const net::TensorId conv : readers[tensor]) extras_[conv].norm_epsilon = norm->epsilon;
    } else if (const auto* multiply = std::get_if<net::Multiply>(graph.maker_of(tensor))) {
      // Only the later operand finds the other one ready.
      const auto [gate, conv] = std::minmax(multiply->input, multiply->other);
      if (product_that_makes(graph, conv) == nullptr || readers[conv].size() != 1 ||
          std::ranges::count(graph.outputs(), conv) > 0) {
        continue;
      }
      stored_as_[tensor] = conv;
      extras_[conv].gate = gate;
    }
  }
}

std::vector<float> weights_with_norm(const net::Graph& graph, const net::Conv& conv) {
  const std::vector<float>& scale = std::get<net::RmsNorm>(*graph.maker_of(conv.input)).scale;
  std::vector<float> weights = conv.weights;
  for (auto row = weights.begin(); row != weights.end(); row += std::ssize(scale)) {
    std::transform(scale.begin(), scale.end(), row, row, std::multiplies());
  }
  return weights;
}

}  // namespace kiai::backend
