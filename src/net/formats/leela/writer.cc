#include "net/formats/leela/writer.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <iterator>
#include <span>

#include "base/error.h"
#include "net/inputs/leela_codec.h"

namespace kiai::net {
namespace {

// From [out][y][x][channel], top row first, to [out][channel][y][x], bottom row first.
std::vector<float> to_channels_first(std::span<const float> weights, go::BoardSize extent,
                                     int channels) {
  std::vector<float> turned;
  turned.reserve(weights.size());
  for (std::size_t first = 0; first < weights.size(); first += extent.area() * channels) {
    for (int channel = 0; channel < channels; ++channel) {
      for (int y = extent.height - 1; y >= 0; --y) {
        for (int x = 0; x < extent.width; ++x) {
          turned.push_back(weights[first + extent.point(x, y) * channels + channel]);
        }
      }
    }
  }
  return turned;
}

// `values` starts with `depth` numbers for each point.
void flip_board_rows(std::vector<float>& values, go::BoardSize size, std::ptrdiff_t depth) {
  const auto row = [&](int y) { return values.begin() + y * size.width * depth; };
  for (int y = 0; y < size.height / 2; ++y) {
    std::swap_ranges(row(y), row(y + 1), row(size.height - 1 - y));
  }
}

class LeelaWriter {
 public:
  LeelaWriter(const Graph& graph, int format) : graph_(graph), text_(fmt::format("{}\n", format)) {}

  std::string write() && {
    // The first two ops only make the colour planes.
    for (TensorId result = Graph::result_of(2); result < graph_.tensor_count(); ++result) {
      const auto* conv = std::get_if<Conv>(graph_.maker_of(result));
      if (conv == nullptr) continue;
      graph_.shape(result).spatial ? write_unit(*conv) : write_dense(*conv);
    }
    return std::move(text_);
  }

 private:
  // The norm is folded in already, so the one written does nothing.
  void write_unit(const Conv& conv) {
    write_line(to_channels_first(conv.weights, {conv.kernel, conv.kernel},
                                 graph_.shape(conv.input).channels));
    write_line(conv.bias);
    write_line(std::vector(conv.bias.size(), 0.0F));
    write_line(std::vector(conv.bias.size(), static_cast<float>(1 - leela::kNormEpsilon)));
  }

  void write_dense(Conv dense) {
    if (const auto* board = std::get_if<Flatten>(graph_.maker_of(dense.input))) {
      dense.weights =
          to_channels_first(dense.weights, board->size, graph_.shape(board->input).channels);
      const bool is_policy = dense.activation == Activation::kIdentity &&
                             std::ssize(dense.bias) == board->size.area() + 1;
      if (is_policy) {
        flip_board_rows(dense.weights, board->size, graph_.shape(dense.input).channels);
        flip_board_rows(dense.bias, board->size, 1);
      }
    }
    write_line(dense.weights);
    write_line(dense.bias);
  }

  void write_line(std::span<const float> values) {
    fmt::format_to(std::back_inserter(text_), "{}\n", fmt::join(values, " "));
  }

  const Graph& graph_;
  std::string text_;
};

bool reads_back_as(const std::string& text, const Graph& graph) {
  try {
    return decode_net(text).graph == graph;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

std::string encode_leela_net(const Net& net) {
  const NetTraits traits = net.codec->traits();
  if (traits.family == NetTraits::Family::kLeelaZero) {
    const bool values_for_mover =
        net.codec->name() == leela_codec(1, traits.only_size->width)->name();
    std::string text = LeelaWriter(net.graph, values_for_mover ? 1 : 2).write();
    if (reads_back_as(text, net.graph)) return text;
  }
  throw Error(
      "Leela Zero's format cannot hold this net's inputs and layers; train one with "
      "--architecture leela-zero");
}

}  // namespace kiai::net
