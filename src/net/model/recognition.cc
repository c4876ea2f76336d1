#include "net/model/recognition.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"

namespace kiai::net {
namespace {

Error untrainable(std::string_view cause) {
  return Error(fmt::format(
      "kiai cannot train this net: {}. Start from a net of kiai's, or of Leela Zero's in format 1",
      cause));
}

// Every shape with the graph's width and number of 3x3 layers, those that hide inputs first.
std::vector<NetShape> candidate_shapes(const Graph& graph, NetShape::Family family) {
  NetShape plain{.channels = 0, .family = family};
  int tower_layers = -1;
  for (const Op& op : graph.ops()) {
    const auto* conv = std::get_if<Conv>(&op);
    if (conv == nullptr || conv->kernel != 3) continue;
    if (++tower_layers == 0) plain.channels = static_cast<int>(conv->bias.size());
  }
  if (plain.channels < NetShape::kMinChannels || plain.channels > NetShape::kMaxChannels) return {};

  std::vector shapes{plain};
  if (family == NetShape::Family::kKiai) {
    shapes.front().go_features = false;
    for (const auto choice :
         {&NetShape::go_features, &NetShape::global_pooling, &NetShape::squeeze_excitation,
          &NetShape::nested_bottlenecks, &NetShape::sai_value}) {
      for (NetShape other : std::vector(shapes)) {
        other.*choice = !(other.*choice);
        shapes.push_back(other);
      }
    }
  }
  for (NetShape& shape : shapes) shape.blocks = tower_layers / (shape.nested_bottlenecks ? 4 : 2);
  std::erase_if(shapes, [](const NetShape& shape) {
    return shape.blocks < 1 || shape.blocks > NetShape::kMaxBlocks;
  });
  return shapes;
}

// The numbers of the Conv that makes `result`; zeros if there is none that fits `layer`.
LayerWeights weights_at(const Graph& graph, TensorId result, const Layer& layer, int in_channels) {
  const std::size_t taps = layer.out_channels * layer.kernel * layer.kernel;
  LayerWeights numbers{std::vector<float>(taps * in_channels),
                       std::vector<float>(layer.out_channels)};
  const auto* conv =
      result < graph.tensor_count() ? std::get_if<Conv>(graph.maker_of(result)) : nullptr;
  if (conv == nullptr || conv->kernel != layer.kernel || conv->bias.size() != numbers.bias.size()) {
    return numbers;
  }
  const int first = layer.visible ? layer.visible->first : 0;
  const int all = graph.shape(conv->input).channels;
  for (std::size_t tap = 0; tap < taps && first + in_channels <= all; ++tap) {
    std::copy_n(&conv->weights[tap * all + first], in_channels,
                &numbers.weights[tap * in_channels]);
  }
  numbers.bias = conv->bias;
  return numbers;
}

}  // namespace

RecognizedNet recognize_architecture(const Net& net) {
  const NetTraits traits = net.codec->traits();
  if (traits.family == NetTraits::Family::kKataGo) throw untrainable("it is KataGo's");
  const NetShape::Family family = traits.family == NetTraits::Family::kKiai
                                      ? NetShape::Family::kKiai
                                      : NetShape::Family::kLeelaZero;
  const go::BoardSize size = traits.only_size.value_or(kFullBoard);
  if (codec_of({.family = family}, size)->name() != net.codec->name()) {
    throw untrainable("its value is Black's, and not the mover's");
  }

  for (const NetShape& shape : candidate_shapes(net.graph, family)) {
    RecognizedNet found{shape, size};
    const Graph rebuilt =
        lower_architecture(shape, size, [&](const Layer& layer, int in_channels, TensorId result) {
          return found.layers[layer.name] = weights_at(net.graph, result, layer, in_channels);
        });
    if (rebuilt == net.graph) return found;
  }
  throw untrainable("its layers are not those of any shape that the trainer builds");
}

}  // namespace kiai::net
