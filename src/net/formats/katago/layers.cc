#include "net/formats/katago/layers.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "net/graph/folding.h"

namespace kiai::net::katago {
namespace {

// From [depth][outputs] to [outputs][depth], a cache line of the result at a time.
std::vector<float> transposed(const std::vector<float>& source, std::size_t outputs) {
  constexpr std::size_t kRun = 16;
  const std::size_t depth = source.size() / outputs;
  std::vector<float> result(source.size());
  for (std::size_t first = 0; first < depth; first += kRun) {
    const std::size_t end = std::min(first + kRun, depth);
    for (std::size_t out = 0; out < outputs; ++out) {
      for (std::size_t i = first; i < end; ++i) result[out * depth + i] = source[i * outputs + out];
    }
  }
  return result;
}

}  // namespace

int LayerReader::width(std::string_view meaning, int expected) {
  const int stated = words_.integer(meaning, 1, Graph::kMaxChannels);
  if (expected == kAnyWidth || stated == expected) return stated;
  throw Error(fmt::format("{} is {} where {} belongs", meaning, stated, expected));
}

float LayerReader::positive_number(std::string_view meaning) {
  const float value = words_.number();
  if (value <= 0) throw Error(fmt::format("{} is {}, and must be positive", meaning, value));
  return value;
}

void LayerReader::skip_reserved(int count) {
  for (int i = 0; i < count; ++i) words_.integer("an option of a later KataGo", 0, 0);
}

std::vector<float> LayerReader::array(int count) {
  std::vector<float> values;
  words_.read_array(count, values);
  return values;
}

Conv LayerReader::weights(TensorId input, int kernel, int inputs, int outputs) {
  words_.read_array(std::size_t{1} * kernel * kernel * inputs * outputs, scratch_);
  return {input, kernel, transposed(scratch_, outputs), std::vector<float>(outputs)};
}

Conv LayerReader::conv(TensorId input, int outputs) {
  enter();
  const int kernel = words_.integer("the kernel's height", 1, 5);
  if (kernel % 2 == 0) throw Error("the kernel's height is even");
  width("the kernel's width", kernel);
  const int inputs = width("the number of inputs", graph_.shape(input).channels);
  outputs = width("the number of outputs", outputs);
  for (int axis = 0; axis < 2; ++axis) words_.integer("the dilation", 1, 1);
  return weights(input, kernel, inputs, outputs);
}

Conv LayerReader::loose_matrix(int inputs, int outputs) {
  enter();
  width("the number of inputs", inputs);
  return weights(kNoTensor, 1, inputs, width("the number of outputs", outputs));
}

Conv LayerReader::matrix(TensorId input, int outputs) {
  Conv matrix = loose_matrix(graph_.shape(input).channels, outputs);
  matrix.input = input;
  return matrix;
}

Conv LayerReader::matrix_on_globals(int first, int count, int outputs) {
  const Conv narrow = loose_matrix(count, outputs);
  const std::size_t globals = graph_.shape(kGlobalsTensor).channels;
  Conv wide{kGlobalsTensor, 1, std::vector<float>(narrow.bias.size() * globals), narrow.bias};
  for (std::size_t out = 0; out < narrow.bias.size(); ++out) {
    std::copy_n(&narrow.weights[out * count], count, &wide.weights[out * globals + first]);
  }
  return wide;
}

Conv LayerReader::with_bias(Conv matrix) {
  enter();
  matrix.bias = array(width("the number of channels", static_cast<int>(matrix.bias.size())));
  return matrix;
}

Activation LayerReader::activation() {
  enter();
  const std::string kind = version_ >= 11 ? words_.word() : "ACTIVATION_RELU";
  if (kind == "ACTIVATION_IDENTITY") return Activation::kIdentity;
  if (kind == "ACTIVATION_RELU") return Activation::kRelu;
  if (kind == "ACTIVATION_MISH") return Activation::kMish;
  if (kind == "ACTIVATION_SILU") return Activation::kSilu;
  throw Error(fmt::format("the activation {:.40} is unknown", kind));
}

Affine LayerReader::norm(int channels) {
  enter();
  width("the number of channels", channels);
  const float epsilon = positive_number("epsilon");
  const bool has_scale = flag("the scale flag");
  const bool has_bias = flag("the bias flag");
  const std::vector<float> mean = array(channels);
  Affine norm = batch_norm(mean, array(channels), epsilon);
  const std::vector<float> scale = has_scale ? array(channels) : std::vector<float>(channels, 1);
  const std::vector<float> bias = has_bias ? array(channels) : std::vector<float>(channels);
  for (int channel = 0; channel < channels; ++channel) {
    norm.scale[channel] *= scale[channel];
    norm.bias[channel] = norm.bias[channel] * scale[channel] + bias[channel];
  }
  norm.activation = activation();
  return norm;
}

RmsNorm LayerReader::rms_norm(TensorId input) {
  enter();
  const int channels = width("the number of channels", graph_.shape(input).channels);
  const float epsilon = positive_number("epsilon");
  return {input, array(channels), std::vector<float>(channels), epsilon};
}

RmsNorm LayerReader::tip_rms_norm(TensorId input) {
  enter();
  const int channels = width("the number of channels", graph_.shape(input).channels);
  const float epsilon = positive_number("epsilon");
  const bool whole_board = flag("the spatial flag");
  words_.integer("the group size", 0, 0);
  return {input, array(channels), array(channels), epsilon, whole_board, activation()};
}

std::vector<float> LayerReader::learned_rope(const Attention& attention) {
  if (attention.key_width % 2 != 0) throw Error("learned RoPE needs keys of an even width");
  enter();
  width("the number of key heads", attention.key_heads);
  width("the number of pairs", attention.key_width / 2);
  width("the number of axes", 2);
  return array(attention.key_heads * attention.key_width);
}

// The first half of the pairs turn with y and the second with x, each ever more slowly.
std::vector<float> LayerReader::fixed_rope(const Attention& attention) {
  if (attention.key_width % 4 != 0) throw Error("fixed RoPE needs keys whose width divides by 4");
  enter();
  const double theta = positive_number("theta");
  const int half = attention.key_width / 4;
  std::vector<float> frequencies(attention.key_heads * attention.key_width);
  for (std::size_t pair = 0; pair < frequencies.size() / 2; ++pair) {
    const bool turns_with_y = pair / half % 2 == 0;
    frequencies[2 * pair + (turns_with_y ? 1 : 0)] =
        static_cast<float>(std::pow(theta, -static_cast<double>(pair % half) / half));
  }
  return frequencies;
}

}  // namespace kiai::net::katago
