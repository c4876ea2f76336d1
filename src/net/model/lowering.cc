#include "net/model/lowering.h"

#include <algorithm>
#include <cmath>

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

struct GraphBuilder {
  const WeightSource& source;
  go::BoardSize size;
  bool rounds_to_fp16;
  Graph graph;

  TensorId apply(const Layer& layer, TensorId input, std::optional<TensorId> board_bias,
                 std::optional<TensorId> skip) {
    const int in_channels = graph.shape(input).channels;
    const ChannelRange visible = layer.visible.value_or(ChannelRange{0, in_channels});
    LayerWeights numbers = source(layer, visible.count, graph.tensor_count());
    if (rounds_to_fp16) {
      for (float& weight : numbers.weights) weight = from_half(to_half(weight));
    }
    return graph.add(
        Conv{.input = input,
             .kernel = layer.kernel,
             .weights = with_zeros_for_hidden_inputs(numbers.weights, visible, in_channels),
             .bias = std::move(numbers.bias),
             .board_bias = board_bias.value_or(kNoTensor),
             .skip = skip.value_or(kNoTensor),
             .activation = layer.has_relu() ? Activation::kRelu : Activation::kIdentity});
  }

  TensorId pool(TensorId input) { return graph.add(Pool{input, Pool::Third::kMax}); }
  TensorId flatten(TensorId input) { return graph.add(Flatten{input, size}); }

  TensorId append_as_planes(TensorId planes, TensorId globals) {
    return append_globals_as_planes(graph, planes, globals);
  }

  TensorId affine(TensorId input, float scale, float bias, Activation activation) {
    const int channels = graph.shape(input).channels;
    return graph.add(
        Affine{input, std::vector(channels, scale), std::vector(channels, bias), activation});
  }

  // clamp(x / 6 + 1/2, 0, 1), as min(y, 1) = 1 - relu(1 - y).
  TensorId hard_sigmoid(TensorId input) {
    const TensorId ramp = affine(input, 1.0F / 6, 0.5F, Activation::kRelu);
    return affine(affine(ramp, -1, 1, Activation::kRelu), -1, 1, Activation::kIdentity);
  }

  TensorId excite(TensorId input, TensorId gate, TensorId shift, TensorId skip) {
    const int channels = graph.shape(input).channels;
    // Only a Conv spreads a vector over the board, and the planes are its narrowest input.
    Conv spread = wired(graph, kPlanesTensor, channels, {});
    spread.board_bias = hard_sigmoid(gate);
    const TensorId gated = graph.add(Multiply{input, graph.add(std::move(spread))});
    Conv sum = wired(graph, gated, channels, parallel_wires(channels));
    sum.board_bias = shift;
    sum.skip = skip;
    sum.activation = Activation::kRelu;
    return graph.add(std::move(sum));
  }

  TensorId add_wired(TensorId input, int out_channels, const std::vector<Wire>& wires,
                     TensorId skip = kNoTensor) {
    Conv conv = wired(graph, input, out_channels, wires);
    conv.skip = skip;
    return graph.add(std::move(conv));
  }

  TensorId apply_komi(TensorId vector, TensorId globals) {
    using namespace native;
    const TensorId komi = add_wired(globals, 1, {{kKomi, 0, kKomiScale}});
    const TensorId lead = add_wired(vector, 1, {{sai::kLead, 0, kScoreScale}}, komi);
    TensorId sharpness = affine(add_wired(vector, 1, {{sai::kLogSharpness, 0}}),
                                1.0F / (1 << sai::kSquarings), 1, Activation::kIdentity);
    for (int i = 0; i < sai::kSquarings; ++i) sharpness = graph.add(Multiply{sharpness, sharpness});

    TensorId sum = add_wired(graph.add(Multiply{lead, sharpness}), kVectorOutputs,
                             {{0, kWinLogit, sai::kFirstSharpness}});
    sum = add_wired(globals, kVectorOutputs, {{kKomi, kScore, kKomiScale / kScoreScale}}, sum);
    return add_wired(vector, kVectorOutputs,
                     {{kPassLogit, kPassLogit}, {kDrawLogit, kDrawLogit}, {kScore, kScore}}, sum);
  }
};

}  // namespace

Graph lower_architecture(const NetShape& shape, go::BoardSize size, const WeightSource& source) {
  GraphBuilder builder{source, size, shape.family == NetShape::Family::kKiai,
                       Graph(input_planes(shape), input_globals(shape))};
  const auto [first, second] =
      build_architecture(builder, shape, size, kPlanesTensor, kGlobalsTensor,
                         native::kSpatialOutputs, native::kVectorOutputs);
  builder.graph.add_output(first);
  builder.graph.add_output(second);
  return std::move(builder.graph);
}

Graph random_net(const NetShape& shape, std::uint64_t seed, go::BoardSize size) {
  Random random(seed);
  return lower_architecture(shape, size, [&](const Layer& layer, int in_channels, TensorId) {
    const int fan_in = layer.kernel * layer.kernel * in_channels;
    const float gain = layer.role == Layer::Role::kBoardBias ? 0.2F : 1.0F;
    LayerWeights numbers;
    for (int out = 0; out < layer.out_channels; ++out) {
      numbers.bias.push_back(0.1F * random.normal());
      for (int i = 0; i < fan_in; ++i) {
        numbers.weights.push_back(gain * random.normal() / std::sqrt(static_cast<float>(fan_in)));
      }
    }
    return numbers;
  });
}

}  // namespace kiai::net
