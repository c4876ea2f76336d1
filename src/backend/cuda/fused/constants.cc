#include "backend/cuda/fused/constants.h"

#include "backend/cuda/kernels/conv_args.h"
#include "base/bytes.h"
#include "base/numeric.h"

namespace kiai::cuda::fused {
namespace {

// See StageShape.
std::vector<Half> pack_spatial(const Conv& conv, int inputs) {
  const StageShape shape{.kernel = conv.kernel};
  const int outputs = static_cast<int>(conv.bias.size());
  const int taps = conv.kernel * conv.kernel;
  const std::size_t step_units = shape.weight_units(padded_channels(outputs));
  std::vector<Half> packed(std::size_t{1} * padded_channels(outputs) * taps *
                           padded_channels(inputs));
  auto weight = conv.weights.begin();
  for (int out = 0; out < outputs; ++out) {
    const int column = column_of(out);
    for (int tap = 0; tap < taps; ++tap) {
      for (int plane = 0; plane * kUnitChannels < inputs; ++plane) {
        const int slice = conv.kernel == 1 ? plane % shape.planes() / 2 : tap;
        const std::size_t unit = plane / shape.planes() * step_units + shape.weight_units(column) +
                                 slice * StageShape::kSliceUnits + plane % 2 * 8 + column % 8;
        const int count = std::min(kUnitChannels, inputs - plane * kUnitChannels);
        std::transform(weight, weight + count, &packed[unit * kUnitChannels], to_half);
        weight += count;
      }
    }
  }
  return packed;
}

std::vector<Half> pack_dense(const Conv& conv, int inputs) {
  std::vector<Half> packed(conv.bias.size() * padded_channels(inputs));
  for (std::size_t out = 0; out < conv.bias.size(); ++out) {
    std::ranges::transform(std::span(conv.weights).subspan(out * inputs, inputs),
                           &packed[out * padded_channels(inputs)], to_half);
  }
  return packed;
}

}  // namespace

Constants::Constants(Device& device, const Graph& graph) : offsets_(Graph::result_of(0)) {
  std::string image;
  const auto append = [&](std::vector<float> values) {
    values.resize(padded_channels(static_cast<int>(values.size())));
    return append_aligned(image, bytes_of<float>(values));
  };
  for (const Op& op : graph.ops()) {
    Offsets& offsets = offsets_.emplace_back();
    if (const auto* conv = std::get_if<Conv>(&op)) {
      const Shape input = graph.shape(conv->input);
      const auto pack = input.spatial ? pack_spatial : pack_dense;
      offsets = {append_aligned(image, bytes_of<Half>(pack(*conv, input.channels))),
                 append(conv->bias)};
    } else if (const auto* affine = std::get_if<Affine>(&op)) {
      offsets = {append(affine->scale), append(affine->bias)};
    } else if (const auto* norm = std::get_if<RmsNorm>(&op)) {
      offsets = {append(norm->scale), append(norm->bias)};
    } else if (const auto* attention = std::get_if<Attention>(&op)) {
      offsets.factors = append(attention->frequencies);
    }
  }
  memory_.emplace(device, image);
}

}  // namespace kiai::cuda::fused
