#include "net/lowering.h"

#include <cmath>

#include "base/numeric.h"
#include "base/random.h"
#include "net/native_codec.h"

namespace kiai {
namespace {

struct GraphBuilder {
  const WeightSource& source;
  Graph graph{native::kPlanes, native::kGlobals};

  TensorId apply(const Layer& layer, TensorId input, std::optional<TensorId> board_bias,
                 std::optional<TensorId> skip) {
    LayerWeights numbers = source(layer, graph.shape(input).channels);
    for (float& weight : numbers.weights) weight = from_half(to_half(weight));
    return graph.add(
        Conv{.input = input,
             .kernel = layer.kernel,
             .weights = std::move(numbers.weights),
             .bias = std::move(numbers.bias),
             .board_bias = board_bias.value_or(kNoTensor),
             .skip = skip.value_or(kNoTensor),
             .activation = layer.has_relu() ? Activation::kRelu : Activation::kIdentity});
  }

  TensorId pool(TensorId input) { return graph.add(Pool{input, Pool::Third::kMax}); }
};

}  // namespace

Graph lower_architecture(NetShape shape, const WeightSource& source) {
  GraphBuilder builder{source};
  const auto [spatial, vector] =
      build_architecture(builder, shape, kPlanesTensor, kGlobalsTensor, native::kSpatialOutputs,
                         native::kVectorOutputs);
  builder.graph.add_output(spatial);
  builder.graph.add_output(vector);
  return std::move(builder.graph);
}

Graph random_net(NetShape shape, std::uint64_t seed) {
  Random random(seed);
  return lower_architecture(shape, [&](const Layer& layer, int in_channels) {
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

}  // namespace kiai
