#include "net/formats/onnx/builder.h"

#include <limits>
#include <protozero/pbf_writer.hpp>

#include "base/io/bytes.h"

namespace kiai::net {
namespace {

// Field numbers and codes of onnx.proto.
namespace onnx {
enum Model { kIrVersion = 1, kProducer = 2, kGraph = 7, kOpsetImport = 8, kMetadata = 14 };
enum Opset { kOpsetVersion = 2 };
enum Entry { kKey = 1, kValue = 2 };
enum Graph { kNode = 1, kGraphName = 2, kInitializer = 5, kGraphInput = 11, kGraphOutput = 12 };
enum Node { kNodeInput = 1, kNodeOutput = 2, kOpType = 4, kAttribute = 5 };
enum Attribute { kAttributeName = 1, kInt = 3, kInts = 8, kAttributeType = 20 };
enum AttributeType { kIntType = 2, kIntsType = 7 };
enum Tensor { kDims = 1, kDataType = 2, kTensorName = 8, kRawData = 9 };
enum DataType { kFloat = 1, kInt64 = 7 };
enum ValueInfo { kValueName = 1, kType = 2 };
enum Type { kTensorType = 1 };
enum TensorType { kElementType = 1, kShape = 2 };
enum Shape { kDimension = 1 };
enum Dimension { kFixed = 1, kNamed = 2 };
}  // namespace onnx

using protozero::pbf_writer;

void describe_value(std::string& graph, onnx::Graph field, const std::string& name,
                    const OnnxBuilder::Integers& shape) {
  pbf_writer writer(graph);
  pbf_writer info(writer, field);
  info.add_string(onnx::kValueName, name);
  pbf_writer type(info, onnx::kType);
  pbf_writer tensor(type, onnx::kTensorType);
  tensor.add_int32(onnx::kElementType, onnx::kFloat);
  pbf_writer dimensions(tensor, onnx::kShape);
  pbf_writer(dimensions, onnx::kDimension).add_string(onnx::kNamed, "batch");
  for (const std::int64_t length : shape) {
    pbf_writer(dimensions, onnx::kDimension).add_int64(onnx::kFixed, length);
  }
}

}  // namespace

OnnxBuilder::Value OnnxBuilder::input(const std::string& name, const Integers& shape) {
  describe_value(graph_, onnx::kGraphInput, name, shape);
  return name;
}

void OnnxBuilder::output(const std::string& name, const Value& value, const Integers& shape) {
  add_node("Identity", {value}, name, {});
  describe_value(graph_, onnx::kGraphOutput, name, shape);
}

OnnxBuilder::Value OnnxBuilder::floats(std::span<const float> values, const Integers& shape) {
  return constant(onnx::kFloat, bytes_of(values), shape);
}

OnnxBuilder::Value OnnxBuilder::integers(const Integers& values) {
  return constant(onnx::kInt64, bytes_of(std::span(values)), {std::ssize(values)});
}

OnnxBuilder::Value OnnxBuilder::constant(int type, std::string_view bytes, const Integers& shape) {
  Value name = next_name();
  pbf_writer graph(graph_);
  pbf_writer tensor(graph, onnx::kInitializer);
  for (const std::int64_t length : shape) tensor.add_int64(onnx::kDims, length);
  tensor.add_int32(onnx::kDataType, type);
  tensor.add_string(onnx::kTensorName, name);
  tensor.add_bytes(onnx::kRawData, bytes.data(), bytes.size());
  return name;
}

OnnxBuilder::Value OnnxBuilder::node(const std::string& type, const std::vector<Value>& inputs,
                                     const Attributes& attributes) {
  Value result = next_name();
  add_node(type, inputs, result, attributes);
  return result;
}

void OnnxBuilder::add_node(const std::string& type, const std::vector<Value>& inputs,
                           const Value& result, const Attributes& attributes) {
  pbf_writer graph(graph_);
  pbf_writer node(graph, onnx::kNode);
  for (const Value& input : inputs) node.add_string(onnx::kNodeInput, input);
  node.add_string(onnx::kNodeOutput, result);
  node.add_string(onnx::kOpType, type);
  for (const auto& [name, value] : attributes) {
    pbf_writer attribute(node, onnx::kAttribute);
    attribute.add_string(onnx::kAttributeName, name);
    if (const auto* list = std::get_if<Integers>(&value)) {
      for (const std::int64_t each : *list) attribute.add_int64(onnx::kInts, each);
      attribute.add_int32(onnx::kAttributeType, onnx::kIntsType);
    } else {
      attribute.add_int64(onnx::kInt, std::get<std::int64_t>(value));
      attribute.add_int32(onnx::kAttributeType, onnx::kIntType);
    }
  }
}

std::string OnnxBuilder::finish(const std::map<std::string, std::string>& metadata) const {
  if (graph_.size() > std::numeric_limits<std::int32_t>::max()) {
    throw Error("an ONNX file holds at most 2 GiB; convert a smaller net");
  }
  std::string file;
  pbf_writer model(file);
  model.add_int64(onnx::kIrVersion, 7);
  model.add_string(onnx::kProducer, "kiai");
  pbf_writer(model, onnx::kOpsetImport).add_int64(onnx::kOpsetVersion, 13);
  for (const auto& [key, value] : metadata) {
    pbf_writer entry(model, onnx::kMetadata);
    entry.add_string(onnx::kKey, key);
    entry.add_string(onnx::kValue, value);
  }
  std::string name;
  pbf_writer(name).add_string(onnx::kGraphName, "net");
  model.add_bytes_vectored(onnx::kGraph, name, graph_);
  return file;
}

}  // namespace kiai::net
