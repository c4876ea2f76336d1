#include "backend/cuda/fused/constants.h"

#include <limits>

#include "backend/cuda/fused/chain_weights.h"
#include "backend/cuda/kernels/conv_args.h"
#include "base/io/bytes.h"
#include "base/numeric.h"

namespace kiai::backend::cuda::fused {
namespace {

constexpr float kLargestInt8 = 127;

// See StageShape. `convert(weight, out, in)` gives what is stored.
template <class T, class Convert>
std::vector<T> pack_spatial(const net::Conv& conv, int inputs, Convert convert) {
  constexpr int kInUnit = sizeof(Unit) / sizeof(T);
  const StageShape shape{.kernel = conv.kernel};
  const int outputs = static_cast<int>(conv.bias.size());
  const int taps = conv.kernel * conv.kernel;
  const std::size_t step_units = shape.weight_units(padded_channels(outputs));
  std::vector<T> packed(std::size_t{1} * padded_channels(outputs) * taps * padded_channels(inputs));
  auto weight = conv.weights.begin();
  for (int out = 0; out < outputs; ++out) {
    const int column = column_of(out);
    for (int tap = 0; tap < taps; ++tap) {
      for (int plane = 0; plane * kInUnit < inputs; ++plane) {
        const int slice = conv.kernel == 1 ? plane % shape.planes() / 2 : tap;
        const std::size_t unit = plane / shape.planes() * step_units + shape.weight_units(column) +
                                 slice * StageShape::kSliceUnits + plane % 2 * 8 + column % 8;
        for (int i = 0; i < std::min(kInUnit, inputs - plane * kInUnit); ++i) {
          packed[unit * kInUnit + i] = convert(*weight++, out, plane * kInUnit + i);
        }
      }
    }
  }
  return packed;
}

// Each input channel's step goes into its weights, and each output channel's largest weight then
// becomes 127.
std::vector<std::int8_t> pack_int8(const net::Conv& conv, std::span<const float> ranges,
                                   std::vector<float>& sum_steps) {
  const int inputs = static_cast<int>(ranges.size());
  sum_steps.assign(conv.bias.size(), std::numeric_limits<float>::min());
  auto next = conv.weights.begin();
  for (float& step : sum_steps) {
    for (int tap = 0; tap < conv.kernel * conv.kernel; ++tap) {
      for (const float range : ranges) {
        step = std::max(step, std::fabs(*next++) * range / (kLargestInt8 * kLargestInt8));
      }
    }
  }
  return pack_spatial<std::int8_t>(conv, inputs, [&](float weight, int out, int in) {
    return static_cast<std::int8_t>(
        std::lrint(weight * ranges[in] / (kLargestInt8 * sum_steps[out])));
  });
}

std::vector<Half> pack_fp16(const net::Conv& conv, int inputs) {
  return pack_spatial<Half>(conv, inputs,
                            [](float weight, int /*out*/, int /*in*/) { return to_half(weight); });
}

std::vector<Half> pack_dense(const net::Conv& conv, int inputs) {
  std::vector<Half> packed(conv.bias.size() * padded_channels(inputs));
  for (std::size_t out = 0; out < conv.bias.size(); ++out) {
    std::ranges::transform(std::span(conv.weights).subspan(out * inputs, inputs),
                           &packed[out * padded_channels(inputs)], to_half);
  }
  return packed;
}

}  // namespace

Constants::Constants(Device& device, const net::Graph& graph, const Schedule& schedule,
                     const Int8Ranges& ranges, const Int8Means& means)
    : offsets_(graph.tensor_count()) {
  std::string image;
  const auto append = [&](std::vector<float> values) {
    values.resize(padded_channels(static_cast<int>(values.size())));
    return append_aligned(image, bytes_of<float>(values));
  };
  const auto scaled = [&](std::vector<float> values) {
    for (float& value : values) value *= schedule.scale;
    return values;
  };
  // An RMS norm sums the padding channels too, so they must stay zero even after a sigmoid.
  const auto append_bias = [&](const auto& op) {
    std::vector<float> bias = scaled(op.bias);
    bias.resize(padded_channels(static_cast<int>(bias.size())),
                op.activation == net::Activation::kSigmoid ? -1000.0F : 0.0F);
    return append(std::move(bias));
  };
  std::vector<bool> is_in_chain(graph.tensor_count());
  for (const Stage& stage : schedule.stages) {
    const auto* chain = std::get_if<ChainStage>(&stage);
    if (chain == nullptr) continue;
    std::fill(is_in_chain.begin() + chain->first_op(), is_in_chain.begin() + chain->last_op() + 1,
              true);
    offsets_[chain->first_op()].chain_weights =
        append_aligned(image, bytes_of<Half>(pack_chain(graph, *chain)));
    if (const std::optional<Int8ChainWeights> int8 = pack_int8_chain(graph, *chain, means)) {
      int8_chains_[chain->first_op()] = {
          append_aligned(image, bytes_of<Half>(int8->stream)),
          append_aligned(image, bytes_of<GateSteps>(int8->gate_steps)), append(int8->qkv_steps),
          int8->stages};
    }
  }
  for (net::TensorId tensor = net::Graph::result_of(0); tensor < graph.tensor_count(); ++tensor) {
    const net::Op& op = *graph.maker_of(tensor);
    // A chain's stream holds its matrices, and the scales of its RMS norms.
    if (is_in_chain[tensor] && !std::holds_alternative<net::Affine>(op)) continue;
    Offsets& offsets = offsets_[tensor];
    if (const auto* conv = std::get_if<net::Conv>(&op); schedule.reads_int8[tensor]) {
      std::vector<float> sum_steps;
      const std::vector<std::int8_t> weights =
          pack_int8(*conv, scaled(ranges.at(conv->input)), sum_steps);
      offsets = {append_aligned(image, bytes_of<std::int8_t>(weights)), append_bias(*conv),
                 append(sum_steps)};
    } else if (conv != nullptr) {
      const net::Shape input = graph.shape(conv->input);
      const auto pack = input.spatial ? pack_fp16 : pack_dense;
      offsets = {append_aligned(image, bytes_of<Half>(pack(*conv, input.channels))),
                 append_bias(*conv)};
    } else if (const auto* affine = std::get_if<net::Affine>(&op)) {
      offsets = {append(affine->scale), append_bias(*affine)};
    } else if (const auto* norm = std::get_if<net::RmsNorm>(&op)) {
      offsets = {append(norm->scale), append_bias(*norm)};
    } else if (const auto* attention = std::get_if<net::Attention>(&op)) {
      offsets.factors = append(attention->frequencies);
    }
  }
  for (auto [tensor, factors] : ranges) {
    for (float& factor : factors) factor = kLargestInt8 / (schedule.scale * factor);
    offsets_[tensor].int8_factors = append(factors);
  }
  memory_.emplace(device, image);
}

Int8ChainArgs Constants::int8_args(const ChainStage& chain, ChainArgs args) const {
  const Int8Chain& int8 = int8_chains_.at(chain.first_op());
  args.weights = memory_->at<Unit>(int8.weights);
  args.steps = int8.stages;
  return {args, memory_->at<GateSteps>(int8.gate_steps), memory_->at<float>(int8.qkv_steps)};
}

}  // namespace kiai::backend::cuda::fused
