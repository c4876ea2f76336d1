#include "net/graph.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "base/error.h"

namespace kiai {
namespace {

void require(bool holds, const char* problem) {
  if (!holds) throw Error(problem);
}

void require_finite(std::span<const float> values) {
  require(std::ranges::all_of(values, [](float value) { return std::isfinite(value); }),
          "a weight is not a finite number");
}

}  // namespace

float pool_size_factor(BoardSize size) {
  return (std::sqrt(static_cast<float>(size.area())) - 14) / 10;
}

std::vector<TensorId> operands_of(const Op& op) {
  std::vector<TensorId> operands{std::visit([](const auto& any) { return any.input; }, op)};
  if (const auto* conv = std::get_if<Conv>(&op)) {
    if (conv->board_bias != kNoTensor) operands.push_back(conv->board_bias);
    if (conv->skip != kNoTensor) operands.push_back(conv->skip);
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
  require(std::ssize(affine.scale) == input.channels && std::ssize(affine.bias) == input.channels,
          "the scale and bias do not fit the input");
  require_finite(affine.scale);
  require_finite(affine.bias);
  return input;
}

Shape Graph::result_shape(const Pool& pool) const {
  require(shape(pool.input).spatial, "only a spatial tensor can be pooled");
  return {false, 3 * shape(pool.input).channels};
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

int Graph::output_offset(TensorId tensor, BoardSize size) const {
  int offset = 0;
  for (const TensorId output : outputs_) {
    if (output == tensor) return offset;
    offset += shape(output).channels * shape(output).points(size);
  }
  return -1;
}

std::int64_t Graph::parameter_count() const {
  std::int64_t count = 0;
  for (const Op& op : ops_) {
    if (const auto* conv = std::get_if<Conv>(&op)) {
      count += std::ssize(conv->weights) + std::ssize(conv->bias);
    } else if (const auto* affine = std::get_if<Affine>(&op)) {
      count += 2 * std::ssize(affine->bias);
    }
  }
  return count;
}

double Graph::flops(BoardSize size) const {
  double total = 0;
  for (const Op& op : ops_) {
    if (const auto* conv = std::get_if<Conv>(&op)) {
      total += 2.0 * static_cast<double>(conv->weights.size()) * shape(conv->input).points(size);
    }
  }
  return total;
}

}  // namespace kiai
