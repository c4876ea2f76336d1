#include "net/model/recognition.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/text/json.h"

namespace kiai::net {
namespace {

Error untrainable(
    std::string_view cause = "its layers are not those of any shape that the trainer builds") {
  return Error(fmt::format(
      "kiai cannot train this net: {}. Start from a net of kiai's, or of Leela Zero's in format 1",
      cause));
}

BlockKind stored_block_kind(const std::string& name) {
  if (const BlockKind* kind = find_block_kind(name)) return *kind;
  throw Error(fmt::format(
      "this kiai can play the net but not train it, as it has no block of the kind '{:.40}'; use "
      "the kiai that made it",
      name));
}

// The shortest list whose repetition gives `kinds`. A net that grows then continues the pattern.
std::vector<BlockKind> shortest_pattern(std::vector<BlockKind> kinds) {
  auto end = kinds.begin() + 1;
  while (!std::equal(end, kinds.end(), kinds.begin())) ++end;
  kinds.erase(end, kinds.end());
  return kinds;
}

NetShape decode_shape(const std::string& text) {
  if (is_nested_too_deeply(text)) throw untrainable("its list of blocks is malformed");
  try {
    const auto json = nlohmann::json::parse(text);
    std::vector<BlockKind> kinds;
    for (const auto& name : json.at("blocks")) {
      kinds.push_back(stored_block_kind(name.get<std::string>()));
    }
    if (kinds.empty() || kinds.size() > NetShape::kMaxBlocks) throw untrainable();
    return {.blocks = static_cast<int>(kinds.size()),
            .channels = json.at("channels").get<int>(),
            .block_kinds = shortest_pattern(kinds),
            .global_pooling = json.at("global_pooling").get<bool>(),
            .sai_value = json.at("sai_value").get<bool>(),
            .go_features = json.at("go_features").get<bool>()};
  } catch (const nlohmann::json::exception&) {
    throw untrainable("its list of blocks is malformed");
  }
}

const Conv& conv_that_makes(const Graph& graph, TensorId tensor) {
  const auto* conv =
      tensor < graph.tensor_count() ? std::get_if<Conv>(graph.maker_of(tensor)) : nullptr;
  if (conv == nullptr) throw untrainable();
  return *conv;
}

bool reads_only_stones(const Conv& stem) {
  for (std::size_t i = 0; i < stem.weights.size(); ++i) {
    if (i % native::kPlanes > native::kEnemyStone && stem.weights[i] != 0) return false;
  }
  return true;
}

// The nets that state no shape have one kind of block, and each choice leaves its own trace.
NetShape shape_of_ops(const Graph& graph, NetShape::Family family) {
  const bool is_kiai = family == NetShape::Family::kKiai;
  const TensorId stem = Graph::result_of(is_kiai ? 1 : 2);
  NetShape shape{.channels = static_cast<int>(conv_that_makes(graph, stem).bias.size())};
  int tower_layers = 0;
  std::string gate;
  for (TensorId tensor = stem + 1; tensor < graph.tensor_count(); ++tensor) {
    const Op* op = graph.maker_of(tensor);
    if (const auto* conv = std::get_if<Conv>(op)) {
      tower_layers += static_cast<int>(conv->kernel == 3);
      if (conv->activation == Activation::kSigmoid) gate = "-se";
    } else if (std::holds_alternative<Multiply>(*op)) {
      shape.sai_value |= !graph.shape(tensor).spatial;
      if (graph.shape(tensor).spatial && gate.empty()) gate = "-hard-se";
    }
  }
  const bool is_nested = conv_that_makes(graph, stem + 1).kernel == 1;
  shape.blocks = tower_layers / (is_nested ? 4 : 2);
  shape.block_kinds = {stored_block_kind((is_nested ? "nested" : "residual") + gate)};
  if (is_kiai) {
    const TensorId local_head = conv_that_makes(graph, graph.outputs().front()).input;
    shape.global_pooling = conv_that_makes(graph, local_head).board_bias != kNoTensor;
    shape.go_features = !reads_only_stones(conv_that_makes(graph, stem));
  }
  return shape;
}

LayerWeights conv_weights(const Graph& graph, const WeightRequest& request) {
  const Conv& conv = conv_that_makes(graph, request.result);
  const int all = graph.shape(conv.input).channels;
  const ChannelRange visible = request.conv->visible.value_or(ChannelRange{0, all});
  if (visible.first + visible.count > all) throw untrainable();
  LayerWeights numbers{.bias = conv.bias};
  for (auto tap = conv.weights.begin(); tap != conv.weights.end(); tap += all) {
    numbers.weights.insert(numbers.weights.end(), tap + visible.first,
                           tap + visible.first + visible.count);
  }
  return numbers;
}

// Throws unless the op in the layer's place has as many numbers as the layer.
LayerWeights weights_at(const Graph& graph, const WeightRequest& request) {
  if (request.result >= graph.tensor_count()) throw untrainable();
  const Op* op = graph.maker_of(request.result);
  LayerWeights numbers;
  if (request.conv != nullptr) {
    numbers = conv_weights(graph, request);
  } else if (const auto* affine = std::get_if<Affine>(op)) {
    numbers = {affine->scale, affine->bias};
  } else if (const auto* norm = std::get_if<RmsNorm>(op)) {
    numbers.weights = norm->scale;
  } else if (const auto* attention = std::get_if<Attention>(op)) {
    numbers.weights = attention->frequencies;
  }
  if (!request.has_bias) numbers.bias.clear();
  if (std::ssize(numbers.weights) != std::int64_t{request.rows} * request.columns ||
      std::ssize(numbers.bias) != (request.has_bias ? request.rows : 0)) {
    throw untrainable();
  }
  return numbers;
}

}  // namespace

std::string encode_shape(const NetShape& shape) {
  nlohmann::json blocks = nlohmann::json::array();
  for (int i = 0; i < shape.blocks; ++i) blocks.push_back(shape.kind_of_block(i).name);
  const nlohmann::json json{{"blocks", blocks},
                            {"channels", shape.channels},
                            {"global_pooling", shape.global_pooling},
                            {"sai_value", shape.sai_value},
                            {"go_features", shape.go_features}};
  return json.dump();
}

RecognizedNet recognize_architecture(const Net& net) {
  const NetTraits traits = net.codec->traits();
  if (traits.family == NetTraits::Family::kKataGo) throw untrainable("it is KataGo's");
  if (traits.family == NetTraits::Family::kSai) throw untrainable("it is SAI's");
  const NetShape::Family family = traits.family == NetTraits::Family::kKiai
                                      ? NetShape::Family::kKiai
                                      : NetShape::Family::kLeelaZero;
  const auto stated = net.provenance.find(kShapeKey);
  NetShape shape = stated != net.provenance.end() ? decode_shape(stated->second)
                                                  : shape_of_ops(net.graph, family);
  shape.family = family;
  shape.is_extended = traits.reads_rules;
  return recognize_architecture(net, shape);
}

RecognizedNet recognize_architecture(const Net& net, const NetShape& shape) {
  RecognizedNet found{shape, net.codec->traits().only_size.value_or(kFullBoard)};
  if (codec_of(shape, found.size)->name() != net.codec->name()) {
    throw untrainable("its value is Black's, and not the mover's");
  }
  if (shape.blocks < 1 || shape.blocks > NetShape::kMaxBlocks ||
      shape.channels < NetShape::kMinChannels || shape.channels > NetShape::kMaxChannels) {
    throw untrainable();
  }
  const Graph rebuilt = lower_architecture(shape, found.size, [&](const WeightRequest& request) {
    return found.layers[request.name] = weights_at(net.graph, request);
  });
  if (rebuilt != net.graph) throw untrainable();
  return found;
}

}  // namespace kiai::net
