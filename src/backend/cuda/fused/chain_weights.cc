#include "backend/cuda/fused/chain_weights.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

#include "backend/cuda/fused/int8_rounding.h"
#include "backend/cuda/kernels/conv_args.h"
#include "backend/cuda/kernels/transformer/chain_args.h"
#include "backend/cuda/kernels/transformer/chain_attention_args.h"

namespace kiai::backend::cuda::fused {
namespace {

// Sums that are loaded or stored have their channels dealt to columns, and so has an operand that
// is made from them. Dealing twice gives the first order back.
constexpr int channel_in(int column) { return column_of(column); }

// See apply_gates.
constexpr bool is_gate(int column) { return column / kChannelGroup % 2 == 0; }
constexpr int hidden_in(int column) {
  return column / (2 * kChannelGroup) * kChannelGroup + column % kChannelGroup;
}

class ChainPacker {
 public:
  ChainPacker(const net::Graph& graph, int width) : graph_(graph), shape_{width} {}

  void add(const ChainStage::FeedForward& link) {
    add_projection(link);
    const std::vector<float>& scale = scale_of(link.norm);
    const Matrix gate = matrix(link.gate);
    const Matrix up = matrix(link.up);
    const Matrix down = matrix(link.down);
    const int half = shape_.chunk_columns() / 2;
    for (int first = 0; first < down.inputs; first += half) {
      append(2 * half, shape_.width, [&](int column, int row) {
        const int in = channel_in(row);
        return scale[in] * (is_gate(column) ? gate : up).at(first + hidden_in(column), in);
      });
      append(shape_.width, half,
             [&](int column, int row) { return down.at(channel_in(column), first + row); });
    }
  }

  void add(const ChainStage::Bottleneck& link) {
    const Matrix up = matrix(link.up);
    const Matrix down = matrix(link.down);
    const int chunk = shape_.chunk_columns();
    for (int first = 0; first < down.inputs; first += chunk) {
      append(chunk, shape_.width, [&](int column, int row) {
        return up.at(first + channel_in(column), channel_in(row));
      });
      append(shape_.width, chunk, [&](int column, int row) {
        return down.at(channel_in(column), first + channel_in(row));
      });
    }
  }

  void add(const ChainStage::Qkv& link) {
    const std::vector<float>& scale = scale_of(link.norm);
    const Matrix qkv = matrix(link.conv);
    for (int first = 0; first < 3 * shape_.width; first += shape_.qkv_columns()) {
      const float factor = factor_of_qkv(first);
      append(shape_.qkv_columns(), shape_.width, [&](int column, int row) {
        const int in = channel_in(row);
        return factor * scale[in] * qkv.at(first + channel_in(column), in);
      });
    }
  }

  // A chunk's gates share a step, so the hidden channels are sorted by theirs. The other half of
  // each product is linear, so there the next matrix takes on the differences between steps.
  std::vector<GateSteps> add_in_int8(const ChainStage::FeedForward& link, const Int8Means& means) {
    add_projection(link);
    const NormedMatrix gate = normed_matrix(link.gate, link.norm, means);
    const NormedMatrix up = normed_matrix(link.up, link.norm, means);
    const Matrix down = matrix(link.down);
    std::vector<int> order(down.inputs);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](int out) { return gate.steps[out]; });

    std::vector<GateSteps> all_steps;
    const int half = shape_.chunk_columns() / 2;
    for (int first = 0; first < down.inputs; first += half) {
      const std::span<const int> hidden = std::span(order).subspan(first, half);
      GateSteps& steps = all_steps.emplace_back(GateSteps{gate.steps[hidden.back()], 0});
      for (const int out : hidden) steps.up = std::max(steps.up, up.steps[out]);
      append_int8(2 * half, [&](int column) {
        const int out = hidden[hidden_in(column)];
        return is_gate(column) ? gate.rounded(out, steps.gate) : up.rounded(out, up.steps[out]);
      });
      append(shape_.width, half, [&](int column, int row) {
        return down.at(channel_in(column), hidden[row]) * (up.steps[hidden[row]] / steps.up);
      });
    }
    return all_steps;
  }

  std::vector<float> add_in_int8(const ChainStage::Qkv& link, const Int8Means& means) {
    const NormedMatrix qkv = normed_matrix(link.conv, link.norm, means);
    for (int first = 0; first < shape_.width; first += shape_.qkv_columns()) {
      for (int part = 0; part < 3; ++part) {
        append_int8(shape_.qkv_columns(), [&](int column) {
          const int out = part * shape_.width + first + channel_in(column);
          return qkv.rounded(out, qkv.steps[out]);
        });
      }
    }
    std::vector<float> steps = qkv.steps;
    for (int out = 0; out < std::ssize(steps); ++out) steps[out] *= factor_of_qkv(out);
    return steps;
  }

  int stages() const { return static_cast<int>(stream_.size()) / stage_halves(); }
  std::vector<Half> stream() && { return std::move(stream_); }

 private:
  struct Matrix {
    float at(int out, int in) const { return weights[out * inputs + in]; }

    const float* weights;
    int inputs;
  };

  // A matrix that has taken on the scale of the RMS norm before it.
  struct NormedMatrix {
    std::vector<std::int8_t> rounded(int out, float step) const {
      return round_to_int8(weights[out], step, input_means);
    }

    std::vector<std::vector<float>> weights;
    std::vector<float> steps;
    std::vector<float> input_means;
  };

  NormedMatrix normed_matrix(net::TensorId op, net::TensorId norm, const Int8Means& means) const {
    const std::vector<float>& scale = scale_of(norm);
    const Matrix plain = matrix(op);
    NormedMatrix normed{.input_means = means.at(norm)};
    for (int in = 0; in < shape_.width; ++in) {
      if (scale[in] != 0) normed.input_means[in] /= scale[in];
    }
    for (int out = 0; out < graph_.shape(op).channels; ++out) {
      std::vector<float>& weights = normed.weights.emplace_back(scale);
      for (int in = 0; in < shape_.width; ++in) weights[in] *= plain.at(out, in);
      normed.steps.push_back(int8_step_of(weights));
    }
    return normed;
  }

  int stage_halves() const { return shape_.stage_units() * kUnitChannels; }

  // See chain_attention_args.h.
  float factor_of_qkv(int channel) const {
    return channel < shape_.width ? std::numbers::log2e_v<float> / std::sqrt(float{kChainHeadWidth})
                                  : 1;
  }

  void add_projection(const ChainStage::FeedForward& link) {
    const Matrix projection = matrix(link.projection);
    append(shape_.width, shape_.width,
           [&](int column, int row) { return projection.at(channel_in(column), row); });
  }

  Matrix matrix(net::TensorId op) const {
    const auto& conv = std::get<net::Conv>(*graph_.maker_of(op));
    return {conv.weights.data(), graph_.shape(conv.input).channels};
  }

  const std::vector<float>& scale_of(net::TensorId op) const {
    return std::get<net::RmsNorm>(*graph_.maker_of(op)).scale;
  }

  // Counts from the start of a matrix in fp16.
  static std::size_t unit_at(int columns, int column, int row) {
    return row / kSliceDepth * ChainShape::slice_units(columns) + column / 8 * 16 +
           row % kSliceDepth + column % 8;
  }

  template <class Weight>
  void append(int columns, int rows, Weight weight) {
    const std::size_t start = stream_.size();
    stream_.resize(start + std::size_t{1} * columns * rows);
    for (int column = 0; column < columns; ++column) {
      for (int row = 0; row < rows; row += kUnitChannels) {
        Half* halves = &stream_[start + unit_at(columns, column, row) * kUnitChannels];
        for (int i = 0; i < kUnitChannels; ++i) halves[i] = to_half(weight(column, row + i));
      }
    }
  }

  // `weights_of(column)` gives a column's weights by input channel.
  template <class Weights>
  void append_int8(int columns, Weights weights_of) {
    constexpr int kInUnit = sizeof(Unit);
    const std::size_t start = stream_.size();
    stream_.resize(start + round_up(columns * shape_.width / 2, stage_halves()));
    auto* bytes = reinterpret_cast<unsigned char*>(&stream_[start]);
    for (int column = 0; column < columns; ++column) {
      const std::vector<std::int8_t> weights = weights_of(column);
      for (int row = 0; row < shape_.width; row += kInUnit) {
        unsigned char* unit = bytes + unit_at(columns, column, row / 2) * kInUnit;
        for (int i = 0; i < kInUnit; ++i)
          unit[i] = weights[channel_in(column_at_int8_depth(row + i))];
      }
    }
  }

  const net::Graph& graph_;
  ChainShape shape_;
  std::vector<Half> stream_;
};

}  // namespace

std::vector<Half> pack_chain(const net::Graph& graph, const ChainStage& chain) {
  ChainPacker packer(graph, chain.width);
  if (chain.feed_forward) packer.add(*chain.feed_forward);
  if (chain.bottleneck) packer.add(*chain.bottleneck);
  if (chain.qkv) packer.add(*chain.qkv);
  return std::move(packer).stream();
}

std::optional<Int8ChainWeights> pack_int8_chain(const net::Graph& graph, const ChainStage& chain,
                                                const Int8Means& means) {
  const auto lacks_means = [&](const auto& link) { return link && !means.contains(link->norm); };
  if (lacks_means(chain.feed_forward) || lacks_means(chain.qkv)) return std::nullopt;
  ChainPacker packer(graph, chain.width);
  Int8ChainWeights weights;
  if (chain.feed_forward) weights.gate_steps = packer.add_in_int8(*chain.feed_forward, means);
  if (chain.bottleneck) packer.add(*chain.bottleneck);
  if (chain.qkv) weights.qkv_steps = packer.add_in_int8(*chain.qkv, means);
  weights.stages = packer.stages();
  weights.stream = std::move(packer).stream();
  return weights;
}

}  // namespace kiai::backend::cuda::fused
