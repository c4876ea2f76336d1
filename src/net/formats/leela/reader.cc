// Leela Zero's weight files: a format number, then one tensor a line. They state no shapes, so the
// length of each line tells what it is.
#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "net/formats/readers.h"
#include "net/formats/word_reader.h"
#include "net/graph/folding.h"
#include "net/graph/wiring.h"
#include "net/inputs/leela_codec.h"

namespace kiai::net {
namespace {

class LeelaReader {
 public:
  explicit LeelaReader(WordReader& words) : words_(words) {}

  Net read() {
    const int format = read_format();
    const TensorId trunk = read_tower();
    read_policy_head(trunk);
    read_value_head(trunk);
    words_.finish();
    return {std::move(graph_),
            {{"source", "Leela Zero"}, {"source_version", std::to_string(format)}},
            leela_codec(format, size_.width)};
  }

 private:
  static constexpr int kInputs = leela::kPlanes + leela::kGlobals;
  static constexpr int kPolicyChannels = 2;

  int read_format() {
    constexpr int kSaiFlags = 16 | 32 | 64 | 128 | 256;
    const int format = words_.integer("the format", 0, std::numeric_limits<int>::max());
    if (format == 1 || format == 2) return format;
    throw Error(fmt::format("it has format {}{}, and kiai reads Leela Zero's formats 1 and 2",
                            format, (format & kSaiFlags) != 0 ? ", which is SAI's" : ""));
  }

  // Leaves the policy head's first weights in line_.
  TensorId read_tower() {
    next_line();
    const int channels = rows_in_line(9 * kInputs);
    const TensorId inputs = append_globals_as_planes(graph_, kPlanesTensor, kGlobalsTensor);
    TensorId trunk = read_unit(inputs, 3, channels);
    for (next_line(); std::ssize(line_) != kPolicyChannels * channels; next_line()) {
      const TensorId inner = read_unit(trunk, 3, channels);
      next_line();
      trunk = read_unit(inner, 3, channels, trunk);
    }
    return trunk;
  }

  void read_policy_head(TensorId trunk) {
    const TensorId features = read_unit(trunk, 1, kPolicyChannels);
    next_line();
    size_ = size_of_policy_weights();
    Conv dense = read_dense_on_board(features, size_.area() + 1);
    const int depth = kPolicyChannels * size_.area();
    for (go::Point point = 0; point < size_.area(); ++point) {
      if (point >= flipped(point)) continue;
      float* row = &dense.weights[point * depth];
      std::swap_ranges(row, row + depth, &dense.weights[flipped(point) * depth]);
      std::swap(dense.bias[point], dense.bias[flipped(point)]);
    }
    graph_.add_output(graph_.add(std::move(dense)));
  }

  void read_value_head(TensorId trunk) {
    next_line();
    const TensorId features = read_unit(trunk, 1, 1);
    next_line();
    const int width = rows_in_line(size_.area());
    Conv hidden = read_dense_on_board(features, width);
    hidden.activation = Activation::kRelu;
    graph_.add_output(graph_.add(Conv{.input = graph_.add(std::move(hidden)),
                                      .weights = read_values(width),
                                      .bias = read_values(1)}));
  }

  // The weights are in line_, as [out][in][ky][kx] with the bottom row first. The bias, the mean
  // and the variance follow.
  TensorId read_unit(TensorId input, int kernel, int out_channels, TensorId skip = kNoTensor) {
    const int in_channels = graph_.shape(input).channels;
    require_length(std::int64_t{out_channels} * in_channels * kernel * kernel);
    Conv conv{.input = input, .kernel = kernel, .skip = skip};
    conv.weights = to_channels_last({kernel, kernel}, in_channels);
    conv.bias = read_values(out_channels);
    const std::vector<float> mean = read_values(out_channels);
    Affine norm = batch_norm(mean, read_values(out_channels), leela::kNormEpsilon);
    norm.activation = Activation::kRelu;
    return graph_.add(fold(std::move(conv), norm));
  }

  // The weights are in line_, as [out][in][point]. The bias follows.
  Conv read_dense_on_board(TensorId input, int outputs) {
    return {.input = graph_.add(Flatten{input, size_}),
            .weights = to_channels_last(size_, graph_.shape(input).channels),
            .bias = read_values(outputs)};
  }

  // Turns line_ from [out][channel][y][x], bottom row first, to [out][y][x][channel], top row
  // first.
  std::vector<float> to_channels_last(go::BoardSize extent, int channels) const {
    std::vector<float> weights(line_.size());
    float* next = weights.data();
    const int area = extent.area();
    for (std::size_t first = 0; first < line_.size(); first += area * channels) {
      for (int y = extent.height - 1; y >= 0; --y) {
        for (int x = 0; x < extent.width; ++x) {
          const float* source = &line_[first + extent.point(x, y)];
          for (int channel = 0; channel < channels; ++channel) *next++ = source[channel * area];
        }
      }
    }
    return weights;
  }

  go::Point flipped(go::Point point) const {
    return size_.point(size_.x_of(point), size_.height - 1 - size_.y_of(point));
  }

  go::BoardSize size_of_policy_weights() const {
    for (int side = go::kMinSide; side <= go::kMaxSide; ++side) {
      const int area = side * side;
      if (std::ssize(line_) == (area + 1) * kPolicyChannels * area) return {side, side};
    }
    throw Error(fmt::format("its {} policy weights fit no board from {}x{} to {}x{}", line_.size(),
                            go::kMinSide, go::kMinSide, go::kMaxSide, go::kMaxSide));
  }

  int rows_in_line(int row_length) const {
    if (line_.size() % row_length == 0) return static_cast<int>(line_.size() / row_length);
    throw Error(
        fmt::format("it has {} numbers where a multiple of {} belongs", line_.size(), row_length));
  }

  void require_length(std::int64_t length) const {
    if (std::ssize(line_) == length) return;
    throw Error(fmt::format("it has {} numbers where {} belong", line_.size(), length));
  }

  void next_line() { words_.read_line(line_); }

  std::vector<float> read_values(int count) {
    next_line();
    require_length(count);
    return line_;
  }

  WordReader& words_;
  Graph graph_{leela::kPlanes, leela::kGlobals};
  go::BoardSize size_;  // Known from the policy head on.
  std::vector<float> line_;
};

}  // namespace

Net read_leela_net(ByteStream& stream) {
  WordReader words(stream);
  try {
    return LeelaReader(words).read();
  } catch (const Error& error) {
    throw Error(fmt::format("line {}: {}", words.line(), error.what()));
  }
}

}  // namespace kiai::net
