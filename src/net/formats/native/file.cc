// kiai's own net files: the op list and provenance as metadata, the weights as tensors.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "net/formats/readers.h"
#include "net/inputs/codec.h"
#include "net/inputs/native_codec.h"

namespace kiai::net {
namespace {

using Json = nlohmann::json;

constexpr std::array<std::string_view, 5> kActivations{"identity", "relu", "mish", "silu",
                                                       "sigmoid"};
constexpr std::array<std::string_view, 2> kPoolThirds{"max", "quadratic-mean"};

template <class Enum, std::size_t N>
Enum enum_named(const Json& name, const std::array<std::string_view, N>& names) {
  const auto found = std::ranges::find(names, name.get<std::string>());
  if (found == names.end()) throw Error(fmt::format("{} is unknown", name.get<std::string>()));
  return static_cast<Enum>(found - names.begin());
}

int stored_integer(const Json& value) {
  if (!value.is_number_integer() || value != value.get<int>())
    throw Error("its op list is malformed");
  return value.get<int>();
}

std::string tensor_name(std::size_t op_index, std::string_view part) {
  return fmt::format("op{}.{}", op_index, part);
}

// Describes one op and stores its weights.
struct OpWriter {
  const Graph& graph;
  std::size_t index;
  TensorMap& tensors;

  void store(std::string_view part, const std::vector<float>& values) const {
    tensors[tensor_name(index, part)] = {{std::ssize(values)}, values};
  }

  Json operator()(const Conv& conv) const {
    tensors[tensor_name(index, "weights")] = {
        {std::ssize(conv.bias), conv.kernel, conv.kernel, graph.shape(conv.input).channels},
        conv.weights};
    store("bias", conv.bias);
    return {{"input", conv.input},
            {"kernel", conv.kernel},
            {"board_bias", conv.board_bias},
            {"skip", conv.skip},
            {"activation", kActivations[static_cast<int>(conv.activation)]}};
  }

  Json operator()(const Affine& affine) const {
    store("scale", affine.scale);
    store("bias", affine.bias);
    return {{"input", affine.input},
            {"activation", kActivations[static_cast<int>(affine.activation)]}};
  }

  Json operator()(const Pool& pool) const {
    return {{"input", pool.input}, {"third", kPoolThirds[static_cast<int>(pool.third)]}};
  }

  Json operator()(const Flatten& flatten) const {
    return {
        {"input", flatten.input}, {"width", flatten.size.width}, {"height", flatten.size.height}};
  }

  Json operator()(const RmsNorm& norm) const {
    store("scale", norm.scale);
    store("bias", norm.bias);
    return {{"input", norm.input},
            {"epsilon", norm.epsilon},
            {"whole_board", norm.whole_board},
            {"activation", kActivations[static_cast<int>(norm.activation)]}};
  }

  Json operator()(const Attention& attention) const {
    store("frequencies", attention.frequencies);
    return {{"input", attention.input},
            {"heads", attention.heads},
            {"key_heads", attention.key_heads},
            {"key_width", attention.key_width},
            {"value_width", attention.value_width}};
  }

  Json operator()(const Multiply& multiply) const {
    return {{"input", multiply.input}, {"other", multiply.other}};
  }
};

// Takes the op's weights out of `file`.
Op read_op(const Json& op, std::size_t index, TensorFile& file) {
  const auto values = [&](std::string_view part) {
    return file.take(tensor_name(index, part)).values;
  };
  const auto number = [&](const char* key) { return stored_integer(op.at(key)); };
  const auto activation = [&] { return enum_named<Activation>(op.at("activation"), kActivations); };
  const auto kind = op.at("op").get<std::string>();
  const TensorId input = number("input");
  if (kind == "conv") {
    return Conv{input,          number("kernel"),     values("weights"),
                values("bias"), number("board_bias"), number("skip"),
                activation()};
  }
  if (kind == "affine") return Affine{input, values("scale"), values("bias"), activation()};
  if (kind == "pool") return Pool{input, enum_named<Pool::Third>(op.at("third"), kPoolThirds)};
  if (kind == "flatten") return Flatten{input, {number("width"), number("height")}};
  if (kind == "rms-norm") {
    return RmsNorm{input,
                   values("scale"),
                   values("bias"),
                   op.at("epsilon").get<float>(),
                   op.at("whole_board").get<bool>(),
                   activation()};
  }
  if (kind == "attention") {
    return Attention{input,
                     number("heads"),
                     number("key_heads"),
                     number("key_width"),
                     number("value_width"),
                     values("frequencies")};
  }
  if (kind == "multiply") return Multiply{input, number("other")};
  throw Error(fmt::format("the op {} is unknown", kind));
}

Graph read_graph(const Json& architecture, TensorFile& file) {
  // Version 1 knew only kiai's own inputs.
  Graph graph = architecture.contains("planes") ? Graph(stored_integer(architecture.at("planes")),
                                                        stored_integer(architecture.at("globals")))
                                                : Graph(native::kPlanes, native::kGlobals);
  for (const Json& op : architecture.at("ops")) graph.add(read_op(op, graph.ops().size(), file));
  for (const Json& output : architecture.at("outputs")) graph.add_output(stored_integer(output));
  return graph;
}

}  // namespace

std::string encode_net(const Net& net) {
  TensorFile file{net.provenance, {}};
  Json ops = Json::array();
  for (const Op& op : net.graph.ops()) {
    ops.push_back(std::visit(OpWriter{net.graph, ops.size(), file.tensors}, op));
    ops.back()["op"] = name_of(op);
  }
  file.metadata["architecture"] = Json{
      {"codec", net.codec->name()},
      {"planes", net.graph.shape(kPlanesTensor).channels},
      {"globals", net.graph.shape(kGlobalsTensor).channels},
      {"ops", ops},
      {"outputs",
       net.graph.outputs()}}.dump();
  // Version 3 only added the sigmoid. Other nets keep version 2, so older releases still run them.
  const bool has_sigmoid = std::any_of(ops.begin(), ops.end(), [](const Json& op) {
    return op.value("activation", "") == "sigmoid";
  });
  return encode_safetensors(file, {kNetFormat.name, has_sigmoid ? 3 : 2});
}

Net read_native_net(ByteStream& stream) {
  TensorFile file = decode_safetensors(stream, kNetFormat);
  try {
    const Json architecture = Json::parse(file.text("architecture"));
    file.metadata.erase("architecture");
    Net net{read_graph(architecture, file), file.metadata,
            make_codec(architecture.at("codec").get<std::string>())};
    if (!net.codec->fits(net.graph) || net.graph.only_size() != net.codec->traits().only_size) {
      throw Error(fmt::format("its outputs or inputs do not fit the codec {}", net.codec->name()));
    }
    return net;
  } catch (const Json::exception&) {
    throw Error("its op list is malformed");
  }
}

}  // namespace kiai::net
