#include "backend/cpu/runner.h"

#include <algorithm>
#include <map>
#include <memory>

#include "base/numeric.h"
#include "net/buffers.h"

namespace kiai::cpu {
namespace {

constexpr int kVectorCell = 0;

int padded(std::ptrdiff_t channels) { return round_up(static_cast<int>(channels), kPanel); }

// Tensors share a buffer only if their cells coincide, so that its margin stays zero.
int buffer_kind(Shape shape) { return 2 * padded(shape.channels) + (shape.spatial ? 1 : 0); }

std::vector<float> pad(std::vector<float> values) {
  values.resize(padded(std::ssize(values)));
  return values;
}

std::vector<float> pack_in_panels(const Conv& conv) {
  const std::size_t depth = conv.weights.size() / conv.bias.size();
  std::vector<float> packed(padded(std::ssize(conv.bias)) * depth);
  for (std::size_t out = 0; out < conv.bias.size(); ++out) {
    for (std::size_t i = 0; i < depth; ++i) {
      packed[(out / kPanel * depth + i) * kPanel + out % kPanel] = conv.weights[out * depth + i];
    }
  }
  return packed;
}

}  // namespace

PackedNet::PackedNet(const Graph& source)
    : LoadedNet(source.io_shape()),
      graph(source),
      buffer_of(assign_buffers(source, buffer_kind, /*in_place=*/false)) {
  for (const Op& op : graph.ops()) {
    Numbers& packed = numbers.emplace_back();
    if (const auto* conv = std::get_if<Conv>(&op)) {
      packed = {pack_in_panels(*conv), pad(conv->bias)};
      margin = std::max(margin, conv->kernel / 2);
    } else if (const auto* affine = std::get_if<Affine>(&op)) {
      packed = {pad(affine->scale), pad(affine->bias)};
    }
  }
}

Runner::Runner(const PackedNet& net, BoardSize size)
    : net_(net), size_(size), pool_scratch_(2 * Graph::kMaxChannels) {
  const int row_stride = size.width + net.margin;
  for (Point point = 0; point < size.area(); ++point) {
    board_cells_.push_back((size.y_of(point) + net.margin) * row_stride + size.x_of(point) +
                           net.margin);
  }
  const int cell_count = (size.height + 2 * net.margin) * row_stride + net.margin;

  std::map<std::pair<int, int>, std::size_t> buffer_starts;
  std::vector<std::size_t> tensor_starts;
  std::size_t floats = 0;
  for (TensorId tensor = 0; tensor < net.graph.tensor_count(); ++tensor) {
    const Shape shape = net.graph.shape(tensor);
    const auto [start, is_new] =
        buffer_starts.try_emplace({buffer_kind(shape), net.buffer_of[tensor]}, floats);
    if (is_new) floats += (shape.spatial ? cell_count : 1) * padded(shape.channels);
    tensor_starts.push_back(start->second);
  }

  // A vector that straddles two cache lines loads at half the speed.
  memory_.resize(floats + kPanel);
  void* aligned = memory_.data();
  std::size_t space = memory_.size() * sizeof(float);
  std::align(kPanel * sizeof(float), floats * sizeof(float), aligned, space);
  for (TensorId tensor = 0; tensor < net.graph.tensor_count(); ++tensor) {
    tensors_.push_back({static_cast<float*>(aligned) + tensor_starts[tensor],
                        padded(net.graph.shape(tensor).channels)});
  }
}

Cells Runner::cells_of(TensorId tensor) const {
  if (!net_.graph.shape(tensor).spatial) return {{&kVectorCell, 1}, 0};
  return {board_cells_, size_.width + net_.margin};
}

void Runner::run(NetInput input, std::span<float> output_row) {
  const Graph& graph = net_.graph;
  const TensorView planes = tensors_[kPlanesTensor];
  for (int point = 0; point < size_.area(); ++point) {
    float* cell = planes.data + board_cells_[point] * planes.stride;
    for (int plane = 0; plane < planes.stride; ++plane) {
      cell[plane] = static_cast<float>((input.points[point] >> plane) & 1);
    }
  }
  std::ranges::copy(input.globals, tensors_[kGlobalsTensor].data);

  for (int i = 0; i < std::ssize(graph.ops()); ++i) {
    std::visit([&](const auto& op) { run(op, Graph::result_of(i), net_.numbers[i]); },
               graph.ops()[i]);
  }

  auto next = output_row.begin();
  for (const TensorId output : graph.outputs()) {
    const TensorView tensor = tensors_[output];
    for (int channel = 0; channel < graph.shape(output).channels; ++channel) {
      for (const int cell : cells_of(output).of_point) {
        *next++ = tensor.data[cell * tensor.stride + channel];
      }
    }
  }
}

void Runner::run(const Conv& conv, TensorId result, const PackedNet::Numbers& numbers) {
  const auto data_of = [&](TensorId tensor) {
    return tensor == kNoTensor ? nullptr : tensors_[tensor].data;
  };
  convolve({.input = tensors_[conv.input],
            .output = tensors_[result],
            .in_channels = net_.graph.shape(conv.input).channels,
            .kernel = conv.kernel,
            .weights = numbers.weights.data(),
            .bias = numbers.bias.data(),
            .board_bias = data_of(conv.board_bias),
            .skip = data_of(conv.skip),
            .activation = conv.activation},
           cells_of(result));
}

void Runner::run(const Affine& affine, TensorId result, const PackedNet::Numbers& numbers) {
  scale_and_shift(tensors_[affine.input], tensors_[result], numbers.weights.data(),
                  numbers.bias.data(), affine.activation, cells_of(result));
}

void Runner::run(const Pool& pool, TensorId result, const PackedNet::Numbers& /*numbers*/) {
  float* sums = pool_scratch_.data();
  float* maxima = sums + Graph::kMaxChannels;
  sum_and_max(tensors_[pool.input], sums, maxima, cells_of(pool.input));

  const int channels = net_.graph.shape(pool.input).channels;
  const float k = pool_size_factor(size_);
  float* pooled = tensors_[result].data;
  for (int channel = 0; channel < channels; ++channel) {
    const float mean = sums[channel] / static_cast<float>(size_.area());
    pooled[channel] = mean;
    pooled[channels + channel] = mean * k;
    pooled[2 * channels + channel] =
        pool.third == Pool::Third::kMax ? maxima[channel] : mean * pool_quadratic_factor(k);
  }
}

}  // namespace kiai::cpu
