#include "backend/cuda/fused/chain_weights.h"

#include <cmath>
#include <numbers>
#include <utility>

#include "backend/cuda/kernels/conv_args.h"
#include "backend/cuda/kernels/transformer/chain_args.h"
#include "backend/cuda/kernels/transformer/chain_attention_args.h"

namespace kiai::backend::cuda::fused {
namespace {

// Sums that are loaded or stored have their channels dealt to columns, and so has an operand that
// is made from them. Dealing twice gives the first order back.
constexpr int channel_in(int column) { return column_of(column); }

class ChainPacker {
 public:
  ChainPacker(const net::Graph& graph, int width) : graph_(graph), shape_{width} {}

  void add(const ChainStage::FeedForward& link) {
    const Matrix projection = matrix(link.projection);
    append(shape_.width, shape_.width,
           [&](int column, int row) { return projection.at(channel_in(column), row); });

    const std::vector<float>& scale = scale_of(link.norm);
    const Matrix gate = matrix(link.gate);
    const Matrix up = matrix(link.up);
    const Matrix down = matrix(link.down);
    const int half = shape_.chunk_columns() / 2;
    for (int first = 0; first < down.inputs; first += half) {
      append(2 * half, shape_.width, [&](int column, int row) {
        const int in = channel_in(row);
        const int out =
            first + column / (2 * kChannelGroup) * kChannelGroup + column % kChannelGroup;
        return scale[in] * (column / kChannelGroup % 2 == 0 ? gate : up).at(out, in);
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
    const float query_factor = std::numbers::log2e_v<float> / std::sqrt(float{kChainHeadWidth});
    const std::vector<float>& scale = scale_of(link.norm);
    const Matrix qkv = matrix(link.conv);
    for (int first = 0; first < 3 * shape_.width; first += shape_.qkv_columns()) {
      const float factor = first < shape_.width ? query_factor : 1;
      append(shape_.qkv_columns(), shape_.width, [&](int column, int row) {
        const int in = channel_in(row);
        return factor * scale[in] * qkv.at(first + channel_in(column), in);
      });
    }
  }

  std::vector<Half> stream() && { return std::move(stream_); }

 private:
  struct Matrix {
    float at(int out, int in) const { return weights[out * inputs + in]; }

    const float* weights;
    int inputs;
  };

  Matrix matrix(net::TensorId op) const {
    const auto& conv = std::get<net::Conv>(*graph_.maker_of(op));
    return {conv.weights.data(), graph_.shape(conv.input).channels};
  }

  const std::vector<float>& scale_of(net::TensorId op) const {
    return std::get<net::RmsNorm>(*graph_.maker_of(op)).scale;
  }

  template <class Weight>
  void append(int columns, int rows, Weight weight) {
    const std::size_t start = stream_.size();
    stream_.resize(start + std::size_t{1} * columns * rows);
    for (int column = 0; column < columns; ++column) {
      for (int row = 0; row < rows; row += kUnitChannels) {
        const std::size_t unit = row / kSliceDepth * ChainShape::slice_units(columns) +
                                 column / 8 * 16 + row % kSliceDepth + column % 8;
        Half* halves = &stream_[start + unit * kUnitChannels];
        for (int i = 0; i < kUnitChannels; ++i) halves[i] = to_half(weight(column, row + i));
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

}  // namespace kiai::backend::cuda::fused
