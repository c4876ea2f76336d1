#include "net/model/lowering.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/numeric.h"
#include "base/random.h"
#include "net/graph/wiring.h"

namespace kiai::net {
namespace {

std::vector<float> with_zeros_for_hidden_inputs(const std::vector<float>& weights,
                                                ChannelRange visible, int in_channels) {
  const std::size_t taps = weights.size() / visible.count;
  std::vector<float> all(taps * in_channels);
  for (std::size_t tap = 0; tap < taps; ++tap) {
    std::copy_n(&weights[tap * visible.count], visible.count,
                &all[tap * in_channels + visible.first]);
  }
  return all;
}

// Each call adds one layer's ops, and returns the tensor of the op list that holds its result.
struct LayerLowering {
  const Model& model;
  const WeightSource& source;
  bool rounds_to_fp16;
  Graph graph{model.channels(kPlanesTensor), model.channels(kGlobalsTensor)};
  std::vector<TensorId> lowered{kPlanesTensor, kGlobalsTensor};  // By tensor of the model.

  TensorId operand(TensorId tensor) const {
    return tensor == kNoTensor ? kNoTensor : lowered.at(tensor);
  }

  // With zeros for a bias that the layer does not have.
  LayerWeights fetch(WeightRequest request) const {
    request.result = graph.tensor_count();
    LayerWeights numbers = source(request);
    numbers.bias.resize(request.rows);
    return numbers;
  }

  TensorId operator()(const layer::Conv& conv) {
    const ChannelRange visible = model.inputs_of(conv);
    LayerWeights numbers =
        fetch({conv.name, conv.channels, conv.kernel * conv.kernel * visible.count, conv.has_bias(),
               &conv});
    if (rounds_to_fp16) {
      for (float& weight : numbers.weights) weight = from_half(to_half(weight));
    }
    return graph.add(Conv{.input = operand(conv.input),
                          .kernel = conv.kernel,
                          .weights = with_zeros_for_hidden_inputs(numbers.weights, visible,
                                                                  model.channels(conv.input)),
                          .bias = std::move(numbers.bias),
                          .board_bias = operand(conv.board_bias),
                          .skip = operand(conv.skip),
                          .activation = conv.activation});
  }

  TensorId operator()(const layer::Affine& affine) {
    const LayerWeights numbers =
        fetch({.name = affine.name, .rows = model.channels(affine.input), .has_bias = true});
    return graph.add(
        Affine{operand(affine.input), numbers.weights, numbers.bias, affine.activation});
  }

  TensorId operator()(const layer::RmsNorm& norm) {
    const LayerWeights numbers = fetch({norm.name, model.channels(norm.input)});
    return graph.add(RmsNorm{operand(norm.input), numbers.weights, numbers.bias,
                             layer::RmsNorm::kEpsilon, norm.whole_board, norm.activation});
  }

  TensorId operator()(const layer::Attention& attention) {
    Attention op{operand(attention.input), attention.heads, attention.key_heads,
                 attention.key_width, attention.value_width};
    if (attention.has_rope) {
      op.frequencies = fetch({attention.name, op.key_heads * op.key_width}).weights;
    }
    return graph.add(std::move(op));
  }

  TensorId operator()(const layer::Pool& pool) {
    return graph.add(Pool{operand(pool.input), Pool::Third::kMax});
  }

  TensorId operator()(const layer::Flatten& flatten) {
    return graph.add(Flatten{operand(flatten.input), model.size()});
  }

  TensorId operator()(const layer::Multiply& multiply) {
    return graph.add(Multiply{operand(multiply.input), operand(multiply.other)});
  }

  TensorId operator()(const layer::Rescale& rescale) {
    const int channels = model.channels(rescale.input);
    return graph.add(Affine{operand(rescale.input), std::vector(channels, rescale.factor),
                            std::vector(channels, rescale.offset), rescale.activation});
  }

  TensorId operator()(const layer::Wiring& wiring) {
    Conv conv = wired(graph, operand(wiring.input), wiring.channels, wiring.wires);
    conv.skip = operand(wiring.skip);
    return graph.add(std::move(conv));
  }

  TensorId operator()(const layer::Excite& excite) {
    const int channels = model.channels(excite.input);
    // Only a Conv spreads a vector over the board, and the planes are its narrowest input.
    Conv spread = wired(graph, kPlanesTensor, channels, {});
    spread.board_bias = operand(excite.gate);
    const TensorId gated = graph.add(Multiply{operand(excite.input), graph.add(std::move(spread))});
    Conv sum = wired(graph, gated, channels, parallel_wires(channels));
    sum.board_bias = operand(excite.shift);
    sum.skip = operand(excite.skip);
    sum.activation = Activation::kRelu;
    return graph.add(std::move(sum));
  }

  TensorId operator()(const layer::GlobalsAsPlanes& /*layer*/) {
    return append_globals_as_planes(graph, kPlanesTensor, kGlobalsTensor);
  }
};

}  // namespace

Graph lower_architecture(const NetShape& shape, go::BoardSize size, const WeightSource& source) {
  const Model model = build_model(shape, size);
  LayerLowering lowering{model, source, shape.family == NetShape::Family::kKiai};
  for (const Layer& layer : model.layers()) {
    const TensorId result = std::visit(lowering, layer);
    lowering.lowered.push_back(result);
  }
  for (const TensorId output : model.outputs()) lowering.graph.add_output(lowering.operand(output));
  return std::move(lowering.graph);
}

Graph random_net(const NetShape& shape, std::uint64_t seed, go::BoardSize size) {
  Random random(seed);
  return lower_architecture(shape, size, [&](const WeightRequest& request) {
    const bool is_small = request.conv != nullptr && request.conv->role == layer::Role::kBoardBias;
    const float gain = is_small ? 0.2F : 1.0F;
    LayerWeights numbers;
    for (int row = 0; row < request.rows; ++row) {
      if (request.has_bias) numbers.bias.push_back(0.1F * random.normal());
      for (int i = 0; i < request.columns; ++i) {
        numbers.weights.push_back(gain * random.normal() /
                                  std::sqrt(static_cast<float>(request.columns)));
      }
    }
    return numbers;
  });
}

}  // namespace kiai::net
