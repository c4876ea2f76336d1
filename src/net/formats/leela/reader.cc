// Leela Zero's weight files: a format number, then one tensor a line. They state no shapes, so the
// length of each line tells what it is. SAI's files are the same, with other inputs and more
// layers in the heads.
#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "net/formats/leela/lines.h"
#include "net/formats/readers.h"
#include "net/graph/folding.h"
#include "net/graph/wiring.h"
#include "net/inputs/leela_codec.h"
#include "net/inputs/sai_codec.h"

namespace kiai::net {
namespace {

// A unit is a convolution's weights and bias, and its norm's mean and variance.
constexpr int kUnitLines = 4;
constexpr int kDenseLines = 2;

// SAI names its value heads by their shapes. The sharpness is a second output of the last layer
// (I), or has more lines, which branch off at the hidden layer (T), the features (Y) or the trunk
// (V).
constexpr int kHeadTLines = kDenseLines;
constexpr int kHeadYLines = 2 * kDenseLines;
constexpr int kHeadVLines = kUnitLines + 2 * kDenseLines;

// What the lengths of the lines say of a net.
struct LeelaLayout {
  SaiFormat format;
  int blocks = 0;
  int color_planes = 0;  // Two that show who moves, or one that is all ones.
  bool is_sai = false;
};

int side_of_policy(std::int64_t moves) {
  for (int side = go::kMinSide; side <= go::kMaxSide; ++side) {
    if (moves == side * side + 1) return side;
  }
  throw Error(fmt::format("its {} policy biases fit no board from {}x{} to {}x{}", moves,
                          go::kMinSide, go::kMinSide, go::kMaxSide, go::kMaxSide));
}

LeelaLayout survey_lines(int version, WeightLines& lines) {
  LeelaLayout layout{.format = {.version = version}};
  SaiFormat& format = layout.format;
  const std::int64_t channels = lines.length(1);
  const int inputs = lines.rows(0, 9 * channels);
  layout.color_planes = 2 - inputs % 2;
  format.history = (inputs - layout.color_planes) / format.planes_per_board();
  if (format.history == 0 || format.planes() + layout.color_planes != inputs) {
    throw Error(fmt::format("its {} input planes do not fit format {}", inputs, version));
  }

  // The first 1x1 unit is the policy head's.
  int at = kUnitLines;
  while (lines.length(at) != channels * lines.length(at + 1)) {
    lines.rows(at, 9 * channels * channels);
    lines.rows(at + kUnitLines, 9 * channels * channels);
    at += 2 * kUnitLines;
    ++layout.blocks;
  }
  const std::int64_t policy_channels = lines.length(at + 1);
  at += kUnitLines + (format.has(sai::kPolicyKomiBit) ? 3 : 1) * kDenseLines;
  format.side = side_of_policy(lines.length(at - 1));

  const std::int64_t value_channels = lines.length(at + 1);
  at += kUnitLines + 2 * kDenseLines;
  const int rest = lines.left() - at;
  format.has_lead = lines.length(at - 1) == 2 || rest > 0;
  if (rest != 0 && rest != kHeadTLines && rest != kHeadYLines && rest != kHeadVLines) {
    lines.length(at);  // For the error's place.
    throw Error("more follows the end of the net, or a second value head is cut off");
  }
  layout.is_sai = version > 2 || format.has_lead || policy_channels != 2 || value_channels != 1 ||
                  inputs != int{leela::kPlanes} + leela::kGlobals;
  return layout;
}

// From [out][channel][y][x], bottom row first, to [out][y][x][channel], top row first.
std::vector<float> to_channels_last(const std::vector<float>& line, go::BoardSize extent,
                                    int channels) {
  std::vector<float> weights(line.size());
  float* next = weights.data();
  const int area = extent.area();
  for (std::size_t first = 0; first < line.size(); first += area * channels) {
    for (int y = extent.height - 1; y >= 0; --y) {
      for (int x = 0; x < extent.width; ++x) {
        const float* source = &line[first + extent.point(x, y)];
        for (int channel = 0; channel < channels; ++channel) *next++ = source[channel * area];
      }
    }
  }
  return weights;
}

// Makes the outputs of a dense layer, one for each move, start with the top row.
void flip_moves(Conv& dense, go::BoardSize size) {
  const std::size_t depth = dense.weights.size() / dense.bias.size();
  for (go::Point point = 0; point < size.area(); ++point) {
    const go::Point flipped = size.point(size.x_of(point), size.height - 1 - size.y_of(point));
    if (point >= flipped) continue;
    float* row = &dense.weights[point * depth];
    std::swap_ranges(row, row + depth, &dense.weights[flipped * depth]);
    std::swap(dense.bias[point], dense.bias[flipped]);
  }
}

class LeelaReader {
 public:
  LeelaReader(WeightLines& lines, const LeelaLayout& layout)
      : lines_(lines),
        layout_(layout),
        size_{layout.format.side, layout.format.side},
        codec_(layout.is_sai ? sai_codec(layout.format)
                             : leela_codec(layout.format.version, layout.format.side)),
        graph_(codec_->traits().planes, codec_->traits().globals) {}

  Net read() {
    const TensorId trunk = read_tower();
    read_policy_head(trunk);
    read_value_head(trunk);
    return {std::move(graph_),
            {{"source", layout_.is_sai ? "SAI" : "Leela Zero"},
             {"source_version", std::to_string(layout_.format.version)}},
            codec_};
  }

 private:
  TensorId read_tower() {
    const int colors = layout_.color_planes;
    const TensorId color =
        layout_.is_sai
            ? graph_.add(wired(graph_, kGlobalsTensor, colors,
                               {{sai::kBlackToMove, 0}, {sai::kWhiteToMove, colors - 1}}))
            : kGlobalsTensor;
    const int channels = next_width();
    TensorId trunk = read_unit(append_globals_as_planes(graph_, kPlanesTensor, color), 3, channels);
    for (int block = 0; block < layout_.blocks; ++block) {
      trunk = read_unit(read_unit(trunk, 3, channels), 3, channels, trunk);
    }
    return trunk;
  }

  void read_policy_head(TensorId trunk) {
    const TensorId features = read_features(trunk);
    TensorId with_komi = kNoTensor;
    if (layout_.format.has(sai::kPolicyKomiBit)) {
      const TensorId komi = graph_.add(wired(graph_, kGlobalsTensor, 1, {{sai::kPolicyKomi, 0}}));
      auto [first, of_komi] = read_joined_dense(features, komi);
      first.skip = graph_.add(std::move(of_komi));
      const TensorId inner = add_hidden(std::move(first));
      with_komi = add_hidden(read_dense(inner, next_width()));
    }
    auto [moves, of_komi] = read_joined_dense(features, with_komi);
    flip_moves(moves, size_);
    if (with_komi != kNoTensor) {
      flip_moves(of_komi, size_);
      moves.skip = graph_.add(std::move(of_komi));
    }
    graph_.add_output(graph_.add(std::move(moves)));
  }

  void read_value_head(TensorId trunk) {
    const TensorId features = read_features(trunk);
    const TensorId hidden = read_hidden(features);
    const bool is_head_i = layout_.format.has_lead && lines_.left() == kDenseLines;
    Conv value = read_dense(hidden, is_head_i ? 2 : 1);
    if (layout_.format.has_lead) add_komi(value);
    graph_.add_output(graph_.add(std::move(value)));
    if (lines_.left() == 0) return;

    const TensorId last = lines_.left() == kHeadTLines   ? hidden
                          : lines_.left() == kHeadYLines ? read_hidden(features)
                                                         : read_hidden(read_features(trunk));
    graph_.add_output(graph_.add(read_dense(last, 1)));
  }

  // Turns the first output from the lead on the board into the codec's lead.
  void add_komi(Conv& value) {
    std::vector<float> scale(value.bias.size(), 1);
    scale[0] = 1 / sai::kPointsPerUnit;
    scale_outputs(value, scale);
    value.skip = graph_.add(
        wired(graph_, kGlobalsTensor, static_cast<int>(scale.size()), {{sai::kMoverKomi, 0}}));
  }

  // The outputs of the next layer: the length of its bias.
  int next_width() { return static_cast<int>(lines_.length(1)); }

  // A head's 1x1 unit, as a vector.
  TensorId read_features(TensorId trunk) {
    return graph_.add(Flatten{read_unit(trunk, 1, next_width()), size_});
  }

  TensorId read_unit(TensorId input, int kernel, int out_channels, TensorId skip = kNoTensor) {
    const int in_channels = graph_.shape(input).channels;
    Conv conv{.input = input, .kernel = kernel, .skip = skip};
    conv.weights =
        to_channels_last(lines_.take(std::int64_t{out_channels} * in_channels * kernel * kernel),
                         {kernel, kernel}, in_channels);
    conv.bias = lines_.take(out_channels);
    const std::vector<float> mean = lines_.take(out_channels);
    Affine norm = batch_norm(mean, lines_.take(out_channels), leela::kNormEpsilon);
    norm.activation = Activation::kRelu;
    return graph_.add(fold(std::move(conv), norm));
  }

  Conv read_dense(TensorId input, int outputs) {
    Conv dense{.input = input};
    dense.weights = lines_.take(std::int64_t{outputs} * graph_.shape(input).channels);
    dense.bias = lines_.take(outputs);
    return dense;
  }

  // A dense layer on `features` and then on `more`, if there is such a vector. No op joins vectors,
  // so it comes as a layer for each, whose results are to be added.
  std::pair<Conv, Conv> read_joined_dense(TensorId features, TensorId more) {
    const int outputs = next_width();
    const int depth = graph_.shape(features).channels;
    const int row_length = depth + (more == kNoTensor ? 0 : graph_.shape(more).channels);
    const std::vector<float> line = lines_.take(std::int64_t{outputs} * row_length);
    Conv first{.input = features};
    Conv second{.input = more, .bias = std::vector<float>(outputs)};
    for (auto row = line.begin(); row != line.end(); row += row_length) {
      first.weights.insert(first.weights.end(), row, row + depth);
      second.weights.insert(second.weights.end(), row + depth, row + row_length);
    }
    first.weights = to_channels_last(first.weights, size_, depth / size_.area());
    first.bias = lines_.take(outputs);
    return {std::move(first), std::move(second)};
  }

  TensorId read_hidden(TensorId features) {
    return add_hidden(read_joined_dense(features, kNoTensor).first);
  }

  TensorId add_hidden(Conv dense) {
    dense.activation = Activation::kRelu;
    return graph_.add(std::move(dense));
  }

  WeightLines& lines_;
  LeelaLayout layout_;
  go::BoardSize size_;
  std::shared_ptr<const Codec> codec_;
  Graph graph_;
};

}  // namespace

Net read_leela_net(ByteStream& stream) {
  WordReader words(stream);
  WeightLines lines(words);
  try {
    const int version = words.integer("the format", 0, std::numeric_limits<int>::max());
    check_sai_version(version);
    lines.read_all();
    return LeelaReader(lines, survey_lines(version, lines)).read();
  } catch (const Error& error) {
    throw Error(fmt::format("line {}: {}", lines.place(), error.what()));
  }
}

}  // namespace kiai::net
