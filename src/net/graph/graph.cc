#include "net/graph/graph.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "base/error.h"

namespace kiai::net {
namespace {

void require(bool holds, const char* problem) {
  if (!holds) throw Error(problem);
}

void require_finite(std::span<const float> values) {
  int faults = 0;  // With no early exit, the loop is vectorised.
  for (const float value : values) faults |= static_cast<int>(!std::isfinite(value));
  require(faults == 0, "a weight is not a finite number");
}

void require_one_for_each_channel(std::span<const float> scale, std::span<const float> bias,
                                  Shape input) {
  require(std::ssize(scale) == input.channels && std::ssize(bias) == input.channels,
          "the scale and bias do not fit the input");
  require_finite(scale);
  require_finite(bias);
}

}  // namespace

float pool_size_factor(go::BoardSize size) {
  return (std::sqrt(static_cast<float>(size.area())) - 14) / 10;
}

std::string_view name_of(const Op& op) {
  constexpr auto kNames = std::to_array<std::string_view>(
      {"conv", "affine", "pool", "flatten", "rms-norm", "attention", "multiply"});
  static_assert(kNames.size() == std::variant_size_v<Op>);
  return kNames[op.index()];
}

std::vector<TensorId> operands_of(const Op& op) {
  std::vector<TensorId> operands{std::visit([](const auto& any) { return any.input; }, op)};
  if (const auto* conv = std::get_if<Conv>(&op)) {
    if (conv->board_bias != kNoTensor) operands.push_back(conv->board_bias);
    if (conv->skip != kNoTensor) operands.push_back(conv->skip);
  } else if (const auto* multiply = std::get_if<Multiply>(&op)) {
    operands.push_back(multiply->other);
  }
  return operands;
}

Graph::Graph(int planes, int globals) : shapes_{{true, planes}, {false, globals}} {
  require(planes >= 1 && planes <= kMaxPlanes, "a net takes 1 to 32 input planes");
  require(globals >= 0 && globals <= kMaxChannels, "a net takes at most 4096 global inputs");
}

TensorId Graph::add(Op op) {
  try {
    require(std::ssize(ops_) < kMaxOps, "a net has at most 2048 ops");
    const Shape result = std::visit([&](const auto& any) { return result_shape(any); }, op);
    require(result.channels >= 1 && result.channels <= kMaxChannels,
            "a result must have 1 to 4096 channels");
    shapes_.push_back(result);
  } catch (const Error& error) {
    throw Error(fmt::format("op {}: {}", ops_.size(), error.what()));
  }
  if (const auto* flatten = std::get_if<Flatten>(&op)) only_size_ = flatten->size;
  ops_.push_back(std::move(op));
  return tensor_count() - 1;
}

Shape Graph::result_shape(const Conv& conv) const {
  const Shape input = shape(conv.input);
  const Shape result{input.spatial, static_cast<int>(conv.bias.size())};
  require(conv.kernel == 1 || (input.spatial && (conv.kernel == 3 || conv.kernel == 5)),
          "the kernel must be 1, or on a spatial tensor 3 or 5");
  require(input.channels > 0, "the input is empty");
  require(conv.weights.size() == conv.bias.size() * conv.kernel * conv.kernel * input.channels,
          "the weights do not fit the input and the bias");
  require(conv.skip == kNoTensor || shape(conv.skip) == result, "the skip has another shape");
  require(conv.board_bias == kNoTensor ||
              (result.spatial && shape(conv.board_bias) == Shape{false, result.channels}),
          "a board bias must be a vector with the channels of a spatial result");
  require_finite(conv.weights);
  require_finite(conv.bias);
  return result;
}

Shape Graph::result_shape(const Affine& affine) const {
  const Shape input = shape(affine.input);
  require_one_for_each_channel(affine.scale, affine.bias, input);
  return input;
}

Shape Graph::result_shape(const Pool& pool) const {
  require(shape(pool.input).spatial, "only a spatial tensor can be pooled");
  return {false, 3 * shape(pool.input).channels};
}

Shape Graph::result_shape(const Flatten& flatten) const {
  require(shape(flatten.input).spatial, "only a spatial tensor can be flattened");
  require(flatten.size.is_valid(), "kiai has no board of that size");
  require(only_size_.value_or(flatten.size) == flatten.size,
          "an earlier op has another board size");
  return {false, flatten.size.area() * shape(flatten.input).channels};
}

Shape Graph::result_shape(const RmsNorm& norm) const {
  const Shape input = shape(norm.input);
  require(input.spatial, "an RMS norm needs a spatial tensor");
  require(std::isfinite(norm.epsilon) && norm.epsilon > 0, "epsilon must be positive");
  require_one_for_each_channel(norm.scale, norm.bias, input);
  return input;
}

Shape Graph::result_shape(const Attention& attention) const {
  const auto& [input, heads, key_heads, key_width, value_width, frequencies] = attention;
  for (const int extent : {heads, key_heads, key_width, value_width}) {
    require(extent >= 1 && extent <= kMaxChannels, "heads and their widths must be 1 to 4096");
  }
  require(heads % key_heads == 0, "the heads must be a multiple of the key heads");
  require(shape(input) == Shape{true, attention.first_value() + key_heads * value_width},
          "the input does not hold the queries, keys and values");
  require(frequencies.empty() ||
              (key_width % 2 == 0 && std::ssize(frequencies) == key_heads * key_width),
          "the frequencies do not fit the keys");
  require_finite(frequencies);
  return {true, heads * value_width};
}

Shape Graph::result_shape(const Multiply& multiply) const {
  require(shape(multiply.input) == shape(multiply.other), "the factors have different shapes");
  return shape(multiply.input);
}

void Graph::add_output(TensorId tensor) {
  require(tensor < tensor_count() && std::get_if<Conv>(maker_of(tensor)) != nullptr,
          "an output must be the result of a convolution");
  require(std::ranges::count(outputs_, tensor) == 0, "an output is listed twice");
  outputs_.push_back(tensor);
}

Shape Graph::shape(TensorId tensor) const {
  require(tensor >= 0 && tensor < tensor_count(), "it reads a tensor that does not exist yet");
  return shapes_[tensor];
}

IoShape Graph::io_shape() const {
  IoShape io{.globals = shape(kGlobalsTensor).channels};
  for (const TensorId output : outputs_) {
    (shape(output).spatial ? io.spatial_outputs : io.vector_outputs) += shape(output).channels;
  }
  return io;
}

int Graph::output_offset(TensorId tensor, go::BoardSize size) const {
  int offset = 0;
  for (const TensorId output : outputs_) {
    if (output == tensor) return offset;
    offset += shape(output).channels * shape(output).points(size);
  }
  return -1;
}

int Graph::widest_head() const {
  int widest = 0;
  for (const Op& op : ops_) {
    if (const auto* attention = std::get_if<Attention>(&op)) {
      widest = std::max({widest, attention->key_width, attention->value_width});
    }
  }
  return widest;
}

std::int64_t Graph::parameter_count() const {
  std::int64_t count = 0;
  for (const Op& op : ops_) {
    if (const auto* conv = std::get_if<Conv>(&op)) {
      count += std::ssize(conv->weights) + std::ssize(conv->bias);
    } else if (const auto* affine = std::get_if<Affine>(&op)) {
      count += 2 * std::ssize(affine->bias);
    } else if (const auto* norm = std::get_if<RmsNorm>(&op)) {
      count += 2 * std::ssize(norm->bias);
    } else if (const auto* attention = std::get_if<Attention>(&op)) {
      count += std::ssize(attention->frequencies);
    }
  }
  return count;
}

double Graph::flops(go::BoardSize size) const {
  double total = 0;
  for (const Op& op : ops_) {
    if (const auto* conv = std::get_if<Conv>(&op)) {
      total += 2.0 * static_cast<double>(conv->weights.size()) * shape(conv->input).points(size);
    } else if (const auto* attention = std::get_if<Attention>(&op)) {
      total += 2.0 * size.area() * size.area() * attention->heads *
               (attention->key_width + attention->value_width);
    }
  }
  return total;
}

}  // namespace kiai::net
