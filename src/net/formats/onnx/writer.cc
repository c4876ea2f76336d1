#include "net/formats/onnx/writer.h"

#include <fmt/format.h>

#include <cmath>

#include "base/error.h"
#include "go/notation.h"
#include "net/formats/onnx/builder.h"

namespace kiai::net {
namespace {

// Tensors are [batch][channel][height][width]. A vector is a board of one point, so that a dense
// layer is a convolution and a board bias broadcasts.
class OnnxTranslator {
 public:
  using Value = OnnxBuilder::Value;
  using Integers = OnnxBuilder::Integers;

  OnnxTranslator(const Graph& graph, go::BoardSize size, OnnxBuilder& onnx)
      : graph_(graph), size_(size), onnx_(onnx) {}

  void translate() {
    values_.push_back(onnx_.input("planes", {channels(kPlanesTensor), size_.height, size_.width}));
    const int globals = channels(kGlobalsTensor);
    values_.push_back(globals == 0 ? "" : as_vector(onnx_.input("globals", {globals})));
    for (const Op& op : graph_.ops()) {
      values_.push_back(std::visit([&](const auto& any) { return emit(any); }, op));
    }
    std::vector<Value> parts;
    for (const TensorId output : graph_.outputs()) {
      parts.push_back(onnx_.node("Flatten", {values_[output]}));
    }
    onnx_.output("outputs", onnx_.node("Concat", parts, {{"axis", 1}}),
                 {graph_.io_shape().output_floats(size_)});
  }

 private:
  int channels(TensorId tensor) const { return graph_.shape(tensor).channels; }

  Value add(const Value& a, const Value& b) { return onnx_.node("Add", {a, b}); }
  Value multiply(const Value& a, const Value& b) { return onnx_.node("Mul", {a, b}); }
  Value times(const Value& x, float factor) { return multiply(x, onnx_.scalar(factor)); }
  // A 0 keeps that dimension, and a -1 takes what is left.
  Value reshape(const Value& x, const Integers& shape) {
    return onnx_.node("Reshape", {x, onnx_.integers(shape)});
  }
  Value as_vector(const Value& x) { return reshape(x, {0, -1, 1, 1}); }
  Value transpose(const Value& x, const Integers& order) {
    return onnx_.node("Transpose", {x}, {{"perm", order}});
  }

  Value activate(Activation activation, const Value& x) {
    switch (activation) {
      case Activation::kRelu:
        return onnx_.node("Relu", {x});
      case Activation::kMish:
        return multiply(x, onnx_.node("Tanh", {onnx_.node("Softplus", {x})}));
      case Activation::kSilu:
        return multiply(x, onnx_.node("Sigmoid", {x}));
      case Activation::kSigmoid:
        return onnx_.node("Sigmoid", {x});
      case Activation::kIdentity:
        break;
    }
    return x;
  }

  Value scale_and_shift(const Value& x, std::span<const float> scale, std::span<const float> bias) {
    const Integers shape{std::ssize(scale), 1, 1};
    const Value scaled = multiply(x, onnx_.floats(scale, shape));
    return add(scaled, onnx_.floats(bias, shape));
  }

  Value emit(const Conv& conv) {
    const std::int64_t outs = std::ssize(conv.bias);
    const int ins = channels(conv.input);
    const int taps = conv.kernel * conv.kernel;
    std::vector<float> weights;  // [out][in][ky][kx]
    weights.reserve(conv.weights.size());
    for (std::int64_t out = 0; out < outs; ++out) {
      for (int i = 0; i < ins * taps; ++i) {
        weights.push_back(conv.weights[(out * taps + i % taps) * ins + i / taps]);
      }
    }
    Value x = onnx_.node(
        "Conv",
        {values_[conv.input], onnx_.floats(weights, {outs, ins, conv.kernel, conv.kernel}),
         onnx_.floats(conv.bias, {outs})},
        {{"kernel_shape", Integers(2, conv.kernel)}, {"pads", Integers(4, conv.kernel / 2)}});
    for (const TensorId term : {conv.board_bias, conv.skip}) {
      if (term != kNoTensor) x = add(x, values_[term]);
    }
    return activate(conv.activation, x);
  }

  Value emit(const Affine& affine) {
    return activate(affine.activation,
                    scale_and_shift(values_[affine.input], affine.scale, affine.bias));
  }

  Value emit(const Pool& pool) {
    const Value& x = values_[pool.input];
    const float k = pool_size_factor(size_);
    const Value mean = onnx_.node("GlobalAveragePool", {x});
    const Value third = pool.third == Pool::Third::kMax ? onnx_.node("GlobalMaxPool", {x})
                                                        : times(mean, pool_quadratic_factor(k));
    return onnx_.node("Concat", {mean, times(mean, k), third}, {{"axis", 1}});
  }

  Value emit(const Flatten& flatten) {
    return as_vector(transpose(values_[flatten.input], {0, 2, 3, 1}));
  }

  Value emit(const RmsNorm& norm) {
    const Value& x = values_[norm.input];
    const Value mean = onnx_.node("ReduceMean", {multiply(x, x)},
                                  {{"axes", norm.whole_board ? Integers{1, 2, 3} : Integers{1}}});
    const Value root = onnx_.node("Sqrt", {add(mean, onnx_.scalar(norm.epsilon))});
    return activate(norm.activation,
                    scale_and_shift(onnx_.node("Div", {x, root}), norm.scale, norm.bias));
  }

  // [head][key_width][point]. The first of a pair turns the other way, which gives its minus sign.
  Value rotation_angles(const Attention& attention) {
    std::vector<float> frequencies;
    for (int head = 0; head < attention.heads; ++head) {
      for (int i = 0; i < attention.key_width; ++i) {
        const int pair = attention.key_head_of(head) * attention.key_width + i - i % 2;
        for (const float frequency : std::span(attention.frequencies).subspan(pair, 2)) {
          frequencies.push_back(i % 2 == 0 ? -frequency : frequency);
        }
      }
    }
    std::vector<float> coordinates(2 * size_.area());
    for (go::Point point = 0; point < size_.area(); ++point) {
      coordinates[point] = static_cast<float>(size_.x_of(point));
      coordinates[size_.area() + point] = static_cast<float>(size_.y_of(point));
    }
    return onnx_.node("MatMul",
                      {onnx_.floats(frequencies, {attention.heads, attention.key_width, 2}),
                       onnx_.floats(coordinates, {2, size_.area()})});
  }

  // Runs of `width` channels from `first` on, each for `sharers` heads, as [head][width][point].
  struct HeadChannels {
    int first = 0;
    int width = 0;
    int sharers = 1;
  };

  Value gather_heads(const Attention& attention, HeadChannels heads, bool swaps_pairs = false) {
    Integers picked;
    for (int head = 0; head < attention.heads; ++head) {
      for (int i = 0; i < heads.width; ++i) {
        picked.push_back(heads.first + head / heads.sharers * heads.width +
                         (swaps_pairs ? i ^ 1 : i));
      }
    }
    return reshape(
        onnx_.node("Gather", {values_[attention.input], onnx_.integers(picked)}, {{"axis", 1}}),
        {0, attention.heads, heads.width, size_.area()});
  }

  Value rotated_heads(const Attention& attention, HeadChannels heads) {
    Value x = gather_heads(attention, heads);
    if (attention.frequencies.empty()) return x;
    const Value angles = rotation_angles(attention);
    const Value swapped = gather_heads(attention, heads, /*swaps_pairs=*/true);
    x = multiply(x, onnx_.node("Cos", {angles}));
    return add(x, multiply(swapped, onnx_.node("Sin", {angles})));
  }

  Value emit(const Attention& attention) {
    const int sharers = attention.heads / attention.key_heads;
    const int width = attention.key_width;
    const Value queries =
        times(rotated_heads(attention, {0, width}), 1 / std::sqrt(static_cast<float>(width)));
    const Value keys = rotated_heads(attention, {attention.first_key(), width, sharers});
    const Value values =
        gather_heads(attention, {attention.first_value(), attention.value_width, sharers});
    const Value shares =
        onnx_.node("Softmax", {onnx_.node("MatMul", {transpose(queries, {0, 1, 3, 2}), keys})});
    return reshape(onnx_.node("MatMul", {values, transpose(shares, {0, 1, 3, 2})}),
                   {0, -1, size_.height, size_.width});
  }

  Value emit(const Multiply& product) {
    return multiply(values_[product.input], values_[product.other]);
  }

  const Graph& graph_;
  go::BoardSize size_;
  OnnxBuilder& onnx_;
  std::vector<Value> values_;  // By TensorId.
};

}  // namespace

std::string encode_onnx_net(const Net& net, go::BoardSize size) {
  if (const go::BoardSize only = net.graph.only_size().value_or(size); only != size) {
    throw UsageError(fmt::format("this net plays only on {}; give that size, or none",
                                 go::format_board_size(only)));
  }
  OnnxBuilder onnx;
  OnnxTranslator(net.graph, size, onnx).translate();
  std::map<std::string, std::string> metadata(net.provenance.begin(), net.provenance.end());
  metadata["codec"] = net.codec->name();
  metadata["format_version"] = "1";
  return onnx.finish(metadata);
}

}  // namespace kiai::net
